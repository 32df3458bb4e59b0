/** ADF compares names, types and conditions without regard to case. */
export const sameName = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

/** `stem1`, or the first of `stem2`, `stem3`... that is free. */
export function unusedName(stem: string, taken: Iterable<string>): string {
  const used = new Set([...taken].map((name) => name.toLowerCase()));
  let number = 1;
  while (used.has(`${stem}${number}`.toLowerCase())) number++;
  return `${stem}${number}`;
}

export const matches = (search: string, ...texts: (string | null)[]) =>
  texts.some((text) => text?.toLowerCase().includes(search.trim().toLowerCase()));

/** The name, if a list that has these can take it. */
export function checkNewName(name: string, taken: string[]) {
  if (!name) throw new Error("Give it a name.");
  if (taken.includes(name)) throw new Error(`"${name}" is already in the list.`);
  return name;
}
