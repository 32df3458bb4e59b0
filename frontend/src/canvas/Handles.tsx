import { Handle, Position } from "@xyflow/react";
import { type CSSProperties, memo } from "react";
import { CONDITIONS, type Condition } from "../pipeline/graph";
import { CONDITION_LOOKS } from "./conditions";
import { HEADER_HEIGHT } from "./geometry";
import classes from "./node.module.css";

// Handles are most of a node's cost. With plain props they sit out the edits that make every node anew.

export const Inlet = memo(({ isConnectable }: { isConnectable: boolean }) => (
  <Handle
    type="target"
    position={Position.Left}
    className={classes.inlet}
    style={{ top: HEADER_HEIGHT / 2 }}
    isConnectable={isConnectable}
    isConnectableStart={false}
  />
));

interface OutletProps {
  condition: Condition;
  isUsed: boolean;
  isConnectable: boolean;
}

export const Outlet = memo(({ condition, isUsed, isConnectable }: OutletProps) => {
  const { label, color, icon: Glyph } = CONDITION_LOOKS[condition];
  const top = HEADER_HEIGHT / 2 + (CONDITIONS.indexOf(condition) - 1.5) * 16;
  return (
    <Handle
      id={condition}
      type="source"
      position={Position.Right}
      title={`On ${label.toLowerCase()}`}
      className={classes.outlet}
      data-unused={!isUsed || undefined}
      style={{ top, "--color": color } as CSSProperties}
      isConnectable={isConnectable}
    >
      <Glyph size={9} stroke={3.5} />
    </Handle>
  );
});
