import type { ResourceId } from "../api/types";
import { at, type Json, merged, type Path, setAt } from "../json/json";
import { attempt } from "../ui/notify";
import { edit, inTurn } from "./saving";
import { type Edit, whileUnderWay } from "./store";

/** Edits of one file. */
export function editorOf({ kind, name }: ResourceId) {
  /** Changes with the same `gesture` are one step until the user pauses. */
  const update = (change: Edit["update"], gesture?: string) =>
    edit([{ kind, name, update: change }], gesture);

  const gestureAt = (path: Path) => `${kind} ${name} ${path}`;

  const set = (path: Path, value: Json | undefined) =>
    update((document) => setAt(document, path, value), gestureAt(path));

  /** Sets a field of a part of the file, then lets the server fill in what follows, ahead of the next save. */
  function setAndFollow(
    part: { path: Path; definition: Json },
    field: Path,
    value: Json | undefined,
    complete: (definition: Json) => Promise<Json>,
  ) {
    const path = [...part.path, ...field];
    const sent = setAt(part.definition, field, value);
    set(path, value);
    async function follow() {
      const reply = await complete(sent);
      const fill = (document: Json) => {
        const now = at(document, part.path);
        // Someone else's change may have put another activity there meanwhile.
        const isSamePart = at(now, ["name"]) === at(sent, ["name"]);
        return isSamePart ? setAt(document, part.path, merged(now, sent, reply)) : document;
      };
      update(fill, gestureAt(path));
    }
    attempt("Cannot fill in the settings that follow", () => whileUnderWay(inTurn(follow)));
  }

  return { update, set, setAndFollow };
}
