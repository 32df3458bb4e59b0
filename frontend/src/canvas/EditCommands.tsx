import type { XYPosition } from "@xyflow/react";
import { useCatalog } from "../api/queries";
import { choose } from "../commands/choosing";
import { useCommand } from "../commands/useCommand";
import { useEditor } from "../pipeline/editor";
import { type Activity, branchTitle, CONDITIONS, destinationsOf, isLoose, linksIn } from "../pipeline/graph";
import { select } from "../pipeline/place";
import { useView } from "../pipeline/view";
import { ActivityIcon } from "./ActivityIcon";
import { CONDITION_LOOKS } from "./conditions";
import { type Line, without } from "./elements";
import { useClipboard } from "./useClipboard";

interface Props {
  selectedLines: Line[];
  /** Where the canvas's menu is open. */
  pointed?: XYPosition;
}

/** Supplies the commands that change what is on the canvas. */
export function EditCommands({ selectedLines, pointed }: Props) {
  const { name, graph, branch, selected } = useView();
  const editor = useEditor();
  const markAs = useCatalog().commonFields.find(({ path }) => path[0] === "onInactiveMarkAs");
  const only = selected.length === 1 ? selected[0] : undefined;
  const others = branch.activities.filter((activity) => !selected.includes(activity));
  const links = only && isLoose(only) ? linksIn(branch) : [];
  const destinations = destinationsOf(graph, selected);
  const keys = branch.activities.map(({ key }) => key);

  function chooseTarget() {
    const choices = others.map((target) => ({
      label: target.key,
      icon: <ActivityIcon type={target.declaration} size={22} />,
      run: () => chooseCondition(target),
    }));
    choose("Connect to which activity?", choices);
  }

  function chooseCondition(target: Activity) {
    const choices = CONDITIONS.map((condition) => {
      const { label, color, icon: Glyph } = CONDITION_LOOKS[condition];
      const run = () => editor.addEdges(selected, condition, target);
      return { label: `On ${label.toLowerCase()}`, icon: <Glyph size={16} color={color} />, run };
    });
    choose(`When does ${target.key} run?`, choices);
  }

  function chooseLink() {
    const choices = links.map((link) => ({
      label: `${link.source.key} to ${link.target.key}`,
      run: () => only && editor.insert(only, link),
    }));
    choose("Insert into which edge?", choices);
  }

  function chooseDestination() {
    const choices = destinations.map((into) => ({
      label: branchTitle(into, `${name} (top level)`),
      run: () => editor.moveInto(into, selected),
    }));
    choose("Move to where?", choices);
  }

  function chooseMark() {
    const choices = (markAs?.choices ?? []).map((status) => ({
      label: `Mark as ${status.toLowerCase()}`,
      run: () => editor.setInactive(selected, status),
    }));
    choose("What does it count as while inactive?", choices);
  }

  useClipboard(pointed);
  useCommand("connect", chooseTarget, selected.length > 0 && others.length > 0);
  useCommand("insert", chooseLink, links.length > 0);
  useCommand("move", chooseDestination, destinations.length > 0);
  useCommand(
    "deactivate",
    chooseMark,
    selected.some((each) => !each.isInactive),
  );
  useCommand(
    "activate",
    () => editor.setInactive(selected),
    selected.some((each) => each.isInactive),
  );
  useCommand(
    "delete",
    () => editor.remove(selected, without(selectedLines)),
    selected.length + selectedLines.length > 0,
  );
  useCommand("selectAll", () => select(branch, keys), keys.length > 0);
  return null;
}
