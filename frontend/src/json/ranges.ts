/** Places in JSON text. */

import type { jsonLanguage } from "@codemirror/lang-json";
import { type Path, tryParse } from "./json";

type Tree = ReturnType<typeof jsonLanguage.parser.parse>;
type Node = Tree["topNode"];

const VALUES = ["Object", "Array", "String", "Number", "True", "False", "Null"];

/** The value at a path, or as near as the path leads. Of an object or an array, only its key or its bracket. */
export function rangeOf(tree: Tree, text: string, path: Path) {
  let node = tree.topNode.firstChild ?? tree.topNode;
  for (const step of path) {
    const child = childOf(node, text, `${step}`);
    if (!child) break;
    node = child;
  }
  const key = node.parent?.getChild("PropertyName");
  const { from, to } =
    node.name === "Object" || node.name === "Array" ? (key ?? node.firstChild ?? node) : node;
  return { from, to };
}

function childOf(node: Node, text: string, step: string) {
  if (node.name === "Array") {
    return VALUES.flatMap((name) => node.getChildren(name)).sort((a, b) => a.from - b.from)[Number(step)];
  }
  const keyOf = ({ firstChild: key }: Node) => key && tryParse(text.slice(key.from, key.to));
  return node.getChildren("Property").findLast((property) => keyOf(property) === step)?.lastChild;
}

/** Where the text stops being JSON. Something that is missing is marked on the character before. */
export function firstFault(tree: Tree) {
  const cursor = tree.cursor();
  while (cursor.next()) {
    if (cursor.type.isError)
      return { from: Math.max(Math.min(cursor.from, cursor.to - 1), 0), to: cursor.to };
  }
  return { from: 0, to: Math.min(tree.length, 1) };
}
