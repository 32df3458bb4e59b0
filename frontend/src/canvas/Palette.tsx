import { Text, Tooltip } from "@mantine/core";
import { IconBan } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { useCatalog } from "../api/queries";
import type { ActivityType } from "../api/types";
import { useCommand } from "../commands/useCommand";
import { matches } from "../json/names";
import { useEditor } from "../pipeline/editor";
import { refusalIn } from "../pipeline/graph";
import { useView } from "../pipeline/view";
import layout from "../ui/layout.module.css";
import { SearchInput } from "../ui/SearchInput";
import { steady } from "../ui/steady";
import { ActivityIcon } from "./ActivityIcon";
import classes from "./canvas.module.css";
import { startDrag } from "./dragging";
import { focusCanvas } from "./focus";

export function Palette() {
  const { activities } = useCatalog();
  const editor = useEditor();
  const { branch } = useView();
  const [search, setSearch] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useCommand("addActivity", () => input.current?.focus());

  const named = activities.filter((type) => matches(search, type.label, type.type));
  const found = named.length
    ? named
    : activities.filter((type) => matches(search, type.description, type.category));
  const categories = Map.groupBy(found, (type) => type.category);

  function addFirst() {
    if (!search || !found[0]) return;
    editor.add(found[0]);
    setSearch("");
    requestAnimationFrame(focusCanvas);
    input.current?.blur();
  }

  return (
    <section className={classes.palette} aria-label="Palette">
      <SearchInput
        ref={input}
        m={8}
        label="Search activities"
        value={search}
        onChange={setSearch}
        onKeyDown={({ key }) => key === "Enter" && addFirst()}
      />
      <div className={classes.categories}>
        {[...categories].map(([category, types]) => (
          <div key={category}>
            <h2 className={layout.caption}>{category}</h2>
            {types.map((type) => (
              <PaletteItem
                key={type.type}
                type={type}
                refusal={refusalIn(branch, type)}
                onAdd={() => editor.add(type)}
              />
            ))}
          </div>
        ))}
        {!found.length && (
          <Text size="xs" c="dimmed" px={6}>
            No activity matches. Try a shorter word.
          </Text>
        )}
      </div>
    </section>
  );
}

interface ItemProps {
  type: ActivityType;
  refusal: string | undefined;
  onAdd: () => void;
}

const PaletteItem = steady(({ type, refusal, onAdd }: ItemProps) => {
  return (
    <Tooltip label={refusal ?? type.description} position="right" multiline maw={260} openDelay={700}>
      <button
        type="button"
        draggable
        className={classes.item}
        data-refused={refusal && true}
        onDragStart={(event) => startDrag(event, type)}
        onClick={onAdd}
      >
        <ActivityIcon type={type} size={22} />
        <span>{type.label}</span>
        {refusal && <IconBan size={13} aria-hidden />}
      </button>
    </Tooltip>
  );
});
