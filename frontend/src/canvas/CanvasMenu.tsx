import { Menu } from "@mantine/core";
import { IconPencil, IconPlus, IconTrash } from "@tabler/icons-react";
import { CommandItems } from "../commands/CommandItems";
import { useEditor } from "../pipeline/editor";
import { type Activity, CONDITIONS, type Condition } from "../pipeline/graph";
import { openBranch } from "../pipeline/place";
import { CONDITION_LOOKS } from "./conditions";
import { type Line, without } from "./elements";

export interface MenuRequest {
  x: number;
  y: number;
  subject: Activity | Line;
}

export function CanvasMenu({ x, y, subject, onClose }: MenuRequest & { onClose: () => void }) {
  return (
    <Menu opened onClose={onClose} position="bottom-start" offset={2} width={240}>
      <Menu.Target>
        <div style={{ position: "fixed", left: x, top: y }} />
      </Menu.Target>
      <Menu.Dropdown>
        {"link" in subject ? <EdgeItems line={subject} /> : <ActivityItems activity={subject} />}
      </Menu.Dropdown>
    </Menu>
  );
}

function EdgeItems({ line }: { line: Line }) {
  const editor = useEditor();
  const { source, target, conditions } = line.link;
  const unused = CONDITIONS.filter((condition) => !conditions.includes(condition));
  const connect = (all: Condition[]) => editor.connect(source.name, target, all);

  return (
    <>
      {unused.map((condition) => {
        const { label, color, icon: Glyph } = CONDITION_LOOKS[condition];
        const change = () => connect(conditions.map((each) => (each === line.condition ? condition : each)));
        return (
          <Menu.Item key={condition} leftSection={<Glyph size={14} color={color} />} onClick={change}>
            Change to {label.toLowerCase()}
          </Menu.Item>
        );
      })}
      {unused.length > 0 && <Menu.Divider />}
      {unused.map((condition) => {
        const { label, color } = CONDITION_LOOKS[condition];
        const add = () => connect([...conditions, condition]);
        return (
          <Menu.Item key={condition} leftSection={<IconPlus size={14} color={color} />} onClick={add}>
            Also on {label.toLowerCase()}
          </Menu.Item>
        );
      })}
      {unused.length > 0 && <Menu.Divider />}
      <DeleteItem onClick={() => editor.remove([], without([line]))} />
    </>
  );
}

function ActivityItems({ activity }: { activity: Activity }) {
  return (
    <>
      {activity.branches.map((branch) => (
        <Menu.Item key={branch.id} leftSection={<IconPencil size={14} />} onClick={() => openBranch(branch)}>
          Open {branch.label}
        </Menu.Item>
      ))}
      <CommandItems menu="activity" />
    </>
  );
}

function DeleteItem({ onClick }: { onClick: () => void }) {
  return (
    <Menu.Item color="red" leftSection={<IconTrash size={14} />} onClick={onClick}>
      Delete
    </Menu.Item>
  );
}
