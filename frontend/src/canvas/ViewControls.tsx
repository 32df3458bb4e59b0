import { useLocalStorage } from "@mantine/hooks";
import { type Icon, IconFocusCentered, IconMap, IconMinus, IconPlus, IconSitemap } from "@tabler/icons-react";
import { ControlButton, Controls, useReactFlow } from "@xyflow/react";
import { use } from "react";
import { choose } from "../commands/choosing";
import { titleOf } from "../commands/keys";
import { COMMANDS, type CommandId } from "../commands/table";
import { runCommand, useCommand } from "../commands/useCommand";
import { EditorContext } from "../pipeline/editor";
import { branchTitle } from "../pipeline/graph";
import { openBranch, select } from "../pipeline/place";
import { useView } from "../pipeline/view";
import { ActivityIcon } from "./ActivityIcon";
import { arrange } from "./autoLayout";
import { focusCanvas, focusPanel } from "./focus";
import { Overview } from "./Overview";
import { canOpen, open } from "./opening";

const FIT = { padding: "32px", maxZoom: 1 } as const;
const WORTH_A_MAP = 7;

/** The commands, buttons and minimap with which to get about a canvas. */
export function ViewControls() {
  const { graph, branch, selected } = useView();
  const editor = use(EditorContext);
  const flow = useReactFlow();
  const [wantsMap, setWantsMap] = useLocalStorage<boolean | undefined>({
    key: "minimap",
    getInitialValueInEffect: false,
  });
  const { container, activities } = branch;
  const showsMap = wantsMap ?? activities.length >= WORTH_A_MAP;
  const canTidy = !!editor && activities.length > 1;
  const only = selected.length === 1 ? selected[0] : undefined;

  function tidy() {
    editor?.move(arrange(branch));
    requestAnimationFrame(() => flow.fitView(FIT));
  }

  function chooseActivity() {
    const choices = [...graph.activities.values()].map(({ key, parent, declaration }) => ({
      label: key,
      description: branchTitle(parent, ""),
      icon: <ActivityIcon type={declaration} size={22} />,
      run() {
        (parent === branch ? select : openBranch)(parent, [key]);
        requestAnimationFrame(focusCanvas);
      },
    }));
    choose("Go to which activity?", choices);
  }

  useCommand("zoomIn", () => flow.zoomIn());
  useCommand("zoomOut", () => flow.zoomOut());
  useCommand("zoomToFit", () => flow.fitView(FIT));
  useCommand("minimap", () => setWantsMap(!showsMap));
  useCommand("tidy", tidy, canTidy);
  useCommand("goToActivity", chooseActivity, graph.activities.size > 0);
  useCommand("open", () => only && open(only), !!only && canOpen(only));
  useCommand("leave", () => container && openBranch(container.parent, [container.key]), !!container);
  useCommand("deselect", () => select(branch, []), selected.length > 0);
  useCommand("focusCanvas", focusCanvas);
  useCommand("editSettings", focusPanel);

  return (
    <>
      <Controls showZoom={false} showFitView={false} showInteractive={false} orientation="horizontal">
        <Control command="zoomIn" icon={IconPlus} />
        <Control command="zoomOut" icon={IconMinus} />
        <Control command="zoomToFit" icon={IconFocusCentered} />
        {canTidy && <Control command="tidy" icon={IconSitemap} />}
        <Control command="minimap" icon={IconMap} />
      </Controls>
      {showsMap && <Overview />}
    </>
  );
}

function Control({ command, icon: Glyph }: { command: CommandId; icon: Icon }) {
  return (
    <ControlButton
      title={titleOf(command)}
      aria-label={COMMANDS[command].label}
      onClick={() => runCommand(command)}
    >
      <Glyph />
    </ControlButton>
  );
}
