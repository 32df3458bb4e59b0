import { counted, formatBytes } from "../ui/figures";
import type { Brief } from "./types";

/** How much an activity that moves data has moved so far, such as "1,200 rows · 3.4 MB". Empty for others. */
export function describeMoved(attempt: Brief | undefined) {
  if (!attempt?.moved) return "";
  const { rows, files, bytes } = attempt.moved;
  return `${rows === null ? counted(files, "file") : counted(rows, "row")} · ${formatBytes(bytes)}`;
}
