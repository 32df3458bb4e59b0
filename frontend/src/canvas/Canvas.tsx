import { EmptyState, useComputedColorScheme } from "@mantine/core";
import { IconDragDrop, IconLayoutDistributeVertical } from "@tabler/icons-react";
import {
  Background,
  ControlButton,
  Controls,
  type OnConnectEnd,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import { type MouseEvent, use, useState } from "react";
import { useCommand } from "../commands/useCommand";
import { EditorContext } from "../pipeline/editor";
import { type Activity, type Condition, linksIn } from "../pipeline/graph";
import { openBranch, select } from "../pipeline/place";
import { useView } from "../pipeline/view";
import { attempt } from "../ui/notify";
import { ActivityNode, type ActivityNodeType } from "./ActivityNode";
import { CanvasMenu, type MenuRequest } from "./CanvasMenu";
import classes from "./canvas.module.css";
import { useActivityDrop } from "./dragging";
import { type ConditionEdge, without } from "./elements";
import { HEADER_HEIGHT, NODE_WIDTH } from "./geometry";
import { Overview } from "./Overview";
import { loadAutoLayout } from "./positions";
import { useElements } from "./useElements";
import { useFraming } from "./useFraming";

const NODE_TYPES = { activity: ActivityNode };
const FIT = { padding: "32px", maxZoom: 1 } as const;

export function Canvas() {
  const { branch } = useView();
  // Each branch starts with a viewport of its own.
  return (
    <ReactFlowProvider key={branch.path.join()}>
      <BranchCanvas />
    </ReactFlowProvider>
  );
}

function BranchCanvas() {
  const { branch, selected } = useView();
  const editor = use(EditorContext);
  const flow = useReactFlow();
  const elements = useElements();
  const colorScheme = useComputedColorScheme();
  const [menu, setMenu] = useState<MenuRequest>();
  useFraming();

  const drop = useActivityDrop((type, event) => {
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    editor?.add(type, { position: { x: x - NODE_WIDTH / 2, y: y - HEADER_HEIGHT / 2 } });
  });

  const activityOf = (id?: string | null) => elements.nodes.find((node) => node.id === id)?.data.activity;

  function connect(source?: Activity, condition?: string | null, target?: Activity) {
    if (!source?.name || !target || source === target) return;
    const existing = linksIn(branch).find((link) => link.source === source && link.target === target);
    editor?.connect(source.name, target, [
      ...new Set([...(existing?.conditions ?? []), condition as Condition]),
    ]);
  }

  /** A line may be let go anywhere on its target, not only at the inlet. */
  const connectToNodeBelow: OnConnectEnd = (event, { isValid, fromHandle }) => {
    if (isValid || !fromHandle) return;
    const { clientX, clientY } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
    const below = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>(".react-flow__node");
    connect(activityOf(fromHandle.nodeId), fromHandle.id, activityOf(below?.dataset.id));
  };

  function openMenu(event: MouseEvent, subject: MenuRequest["subject"]) {
    event.preventDefault();
    if (editor) setMenu({ x: event.clientX, y: event.clientY, subject });
  }

  function removeSelection() {
    const lines = elements.edges.filter((edge) => edge.selected).map((edge) => edge.data);
    // On a button of the form, these keys are more likely a slip than a wish to lose the activity.
    if (document.activeElement?.closest("[role=tabpanel]")) return;
    if (selected.length || lines.length) editor?.remove(selected, without(lines));
  }
  useCommand("delete", removeSelection, !!editor);

  async function tidy() {
    editor?.move((await loadAutoLayout()).arrange(branch));
    requestAnimationFrame(() => flow.fitView(FIT));
  }

  return (
    <div className={classes.canvas}>
      <ReactFlow<ActivityNodeType, ConditionEdge>
        {...elements}
        {...(editor && drop)}
        aria-label="Canvas"
        tabIndex={-1}
        nodeTypes={NODE_TYPES}
        forceColorMode={colorScheme}
        minZoom={0.15}
        maxZoom={1.75}
        connectionRadius={28}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        nodesDraggable={!!editor}
        nodesConnectable={!!editor}
        onConnect={({ source, sourceHandle, target }) =>
          connect(activityOf(source), sourceHandle, activityOf(target))
        }
        onConnectEnd={connectToNodeBelow}
        onNodeDoubleClick={(_, { data }) =>
          data.activity.branches[0] && openBranch(data.activity.branches[0])
        }
        onEdgeContextMenu={(event, edge) => openMenu(event, edge.data)}
        onNodeContextMenu={(event, { data }) => {
          select(branch, [data.activity.key]);
          openMenu(event, data.activity);
        }}
      >
        <Background gap={20} />
        <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal">
          {editor && branch.activities.length > 1 && (
            <ControlButton
              title="Tidy up"
              aria-label="Tidy up"
              onClick={() => attempt("Cannot tidy up", tidy)}
            >
              <IconLayoutDistributeVertical />
            </ControlButton>
          )}
        </Controls>
        <Overview />
      </ReactFlow>
      {!branch.activities.length && (
        <EmptyState
          className={classes.empty}
          icon={<IconDragDrop />}
          title="No activities here"
          description={editor && "Drag one from the palette, or press A, type its name and press Enter."}
        />
      )}
      {menu && <CanvasMenu {...menu} onClose={() => setMenu(undefined)} />}
    </div>
  );
}
