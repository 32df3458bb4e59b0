import { useElementSize, useMergedRef } from "@mantine/hooks";
import { use, useEffect, useEffectEvent, useRef, useState } from "react";
import { ask } from "./feed";
import type { AttemptFilter } from "./types";
import { isActive, RunContext, useWatched } from "./watching";

export const ROW_HEIGHT = 30;
const SPARE_ROWS = 12;
// Browsers cut off a taller element. Past this, a pixel of scrolling passes more than a pixel of rows.
const TALLEST = 8_000_000;

/** Asks the server for the rows around those in sight, and says where to draw them. */
export function useTableWindow(filter: AttemptFilter) {
  const feed = use(RunContext);
  const table = useWatched((state) => state.table);
  const isLive = useWatched(({ run }) => isActive(run));
  const element = useRef<HTMLDivElement>(null);
  const { ref: measured, height: viewHeight } = useElementSize<HTMLDivElement>();
  const ref = useMergedRef(element, measured);
  const [scrollTop, setScrollTop] = useState(0);

  const fullHeight = (table?.count ?? 0) * ROW_HEIGHT;
  const height = Math.min(fullHeight, TALLEST);
  const speed = fullHeight > height ? (fullHeight - viewHeight) / (height - viewHeight) : 1;
  const passed = Math.min(scrollTop, Math.max(height - viewHeight, 0)) * (speed - 1);
  const firstInSight = Math.floor((scrollTop + passed) / ROW_HEIGHT);
  const inSight = Math.ceil(viewHeight / ROW_HEIGHT);
  const first = Math.max(0, Math.floor(firstInSight / SPARE_ROWS) - 1) * SPARE_ROWS;
  const size = inSight + 3 * SPARE_ROWS;

  useEffect(() => {
    ask(feed, { table: { ...filter, first, size } });
  }, [feed, filter, first, size]);
  useEffect(() => () => ask(feed, { table: null }), [feed]);

  const revealFocus = useEffectEvent((found: string | undefined) => {
    const row = table?.focus?.[1] ?? 0;
    if (found && (row < firstInSight || row > firstInSight + inSight - 3)) {
      element.current?.scrollTo({ top: ((row - 1) * ROW_HEIGHT) / speed });
    }
  });
  // A running loop's node moves from row to row, and following it would take scrolling from the user.
  const found = isLive ? table?.focus?.[0] : table?.focus?.join();
  useEffect(() => revealFocus(found), [found]);

  return {
    scroller: { ref, onScroll: () => setScrollTop(element.current?.scrollTop ?? 0) },
    table,
    height,
    topOf: (row: number) => row * ROW_HEIGHT - passed,
    rowsInSight: table?.rows.slice(Math.max(firstInSight - table.first, 0)).slice(0, inSight) ?? [],
  };
}
