interface KeyedRows {
  /** What tells each row from the others: its name, or else its content. */
  marks: string[];
  keys: number[];
}

/**
 * A row keeps its key, and so its focus and half-typed text, when it is edited or renamed, and when rows
 * come or go above it. Otherwise someone else's change would send the user's typing to another row.
 */
export function keyedAfter(last: KeyedRows, marks: string[]): KeyedRows {
  const changed = marks.filter((mark, index) => mark !== last.marks[index]);
  const haveMoved = changed.length > 1 && changed.some((mark) => last.marks.includes(mark));
  if (marks.length === last.marks.length && !haveMoved) return { marks, keys: last.keys };
  const free: (string | undefined)[] = [...last.marks];
  let next = Math.max(0, ...last.keys);
  const keys = marks.map((mark) => {
    const index = free.indexOf(mark);
    if (index < 0) return ++next;
    free[index] = undefined;
    return last.keys[index] as number;
  });
  return { marks, keys };
}
