import { IconChevronRight, IconDots, IconFolder } from "@tabler/icons-react";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useFactory } from "../api/queries";
import { may } from "../people/me";
import { focusRow, moveFocusByArrow } from "../shell/arrows";
import { setOpen } from "./folders";
import { kindOf } from "./kinds";
import { useRowDragging } from "./moving";
import { ResourceLink } from "./ResourceLink";
import { itemsOf, RowMenu } from "./RowMenu";
import classes from "./resources.module.css";
import { nameOf, type TreeRow } from "./tree";

const ROW_HEIGHT = 26;
const INDENT = 10;

/** Only the rows in view are drawn, since a factory can have thousands. */
export function ResourceTree({ rows, currentKey }: { rows: TreeRow[]; currentKey?: string }) {
  const { kindsWithFolders } = useFactory();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const dragging = useRowDragging();
  const [menuKey, setMenuKey] = useState<string>();

  const revealed = useRef<string>(undefined);
  useEffect(() => {
    const index = revealed.current === currentKey ? -1 : rows.findIndex((row) => row.key === currentKey);
    if (index < 0) return;
    revealed.current = currentKey;
    const { startIndex = 0, endIndex = 0 } = list.range ?? {};
    list.scrollToIndex(index, { align: startIndex <= index && index <= endIndex ? "auto" : "center" });
  }, [rows, currentKey, list]);

  function foldByArrow(event: KeyboardEvent, row: TreeRow, index: number) {
    if (event.key === "ArrowRight" && !row.resource) setOpen([row.folder], true);
    if (event.key !== "ArrowLeft") return;
    if (!row.resource && row.isOpen) return setOpen([row.folder], false);
    const parent = rows.findLastIndex((each, position) => position < index && each.depth < row.depth);
    if (parent < 0) return;
    list.scrollToIndex(parent);
    requestAnimationFrame(() => focusRow(scroller.current, parent));
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys are those of the links and buttons inside
    <div ref={scroller} className={classes.groups} onKeyDown={moveFocusByArrow}>
      <div style={{ position: "relative", height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const row = rows[index] as TreeRow;
          const hasFolders = kindsWithFolders.includes(row.folder.kind);
          const items = itemsOf(row, hasFolders);
          const title = row.resource?.name ?? (nameOf(row.folder) || kindOf(row.folder.kind).heading);
          return (
            // biome-ignore lint/a11y/noStaticElementInteractions: as above
            <div
              key={row.key}
              data-index={index}
              className={classes.row}
              style={{ top: start, left: row.depth * INDENT }}
              {...(hasFolders && may("author") && dragging(row))}
              onKeyDown={(event) => !menuKey && foldByArrow(event, row, index)}
              onContextMenu={(event) => {
                event.preventDefault();
                setMenuKey(row.key);
              }}
            >
              {row.resource ? (
                <ResourceLink
                  resource={row.resource}
                  aria-current={row.key === currentKey ? "page" : undefined}
                />
              ) : (
                <button
                  type="button"
                  className={classes.toggle}
                  title={title}
                  data-top={row.depth === 0 || undefined}
                  aria-expanded={row.isOpen}
                  onClick={() => setOpen([row.folder], !row.isOpen)}
                >
                  <IconChevronRight size={13} />
                  {row.depth > 0 && <IconFolder size={15} stroke={1.7} />}
                  <span>{title}</span>
                  <small>{row.count}</small>
                </button>
              )}
              {items.length > 0 && (
                <button
                  type="button"
                  aria-label={`Actions for ${title}`}
                  className={classes.actions}
                  aria-haspopup="menu"
                  aria-expanded={menuKey === row.key}
                  onClick={() => setMenuKey(row.key)}
                >
                  <IconDots size={15} />
                </button>
              )}
              {items.length > 0 && menuKey === row.key && (
                <RowMenu items={items} onClose={() => setMenuKey(undefined)} />
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
