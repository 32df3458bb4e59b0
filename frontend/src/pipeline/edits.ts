/** Changes to a pipeline's document, as pure functions. */

import { at, type Json, listAt, setAt, textAt } from "../json/json";
import { sameName } from "../json/names";
import type { Activity, Branch, Condition, Link } from "./graph";

/** Makes `target` wait for `source` on these conditions. With none, it no longer waits for it. */
export function setConditions(
  document: Json,
  target: Pick<Activity, "path">,
  source: string,
  conditions: Condition[],
): Json {
  const path = [...target.path, "dependsOn"];
  const entries = listAt(document, path);
  const isOnSource = (entry: Json) => sameName(textAt(entry, ["activity"]), source);
  if (!conditions.length)
    return setAt(
      document,
      path,
      entries.filter((entry) => !isOnSource(entry)),
    );
  const index = entries.findIndex(isOnSource);
  const entry = setAt(entries[index] ?? { activity: source }, ["dependencyConditions"], conditions);
  return setAt(document, path, index < 0 ? [...entries, entry] : entries.with(index, entry));
}

/** Removes activities of one branch, and the dependencies on them. */
export function removeActivities(document: Json, branch: Branch, removed: Activity[]): Json {
  const kept = branch.activities.filter((activity) => !removed.includes(activity));
  const isGone = (name: string) =>
    removed.some((each) => sameName(each.name, name)) && !kept.some((each) => sameName(each.name, name));
  let result = document;
  for (const activity of kept) {
    for (const { on } of activity.dependencies) {
      if (isGone(on)) result = setConditions(result, activity, on, []);
    }
  }
  const indexes = removed.map((activity) => activity.path.at(-1));
  if (at(result, branch.path) === undefined) return result;
  return setAt(
    result,
    branch.path,
    listAt(result, branch.path).filter((_, index) => !indexes.includes(index)),
  );
}

/** Puts an activity between the two ends of a link. It takes over the conditions, and the target awaits its success. */
export function insertInto(
  document: Json,
  link: Link,
  { name, path }: Pick<Activity, "name" | "path">,
): Json {
  const { source, target, conditions } = link;
  const cut = setConditions(document, target, source.name, []);
  return setConditions(setConditions(cut, { path }, source.name, conditions), target, name, ["Succeeded"]);
}

/** Moves activities of one branch to another. Only the dependencies among them can go along. */
export function moveActivities(document: Json, from: Branch, moved: Activity[], into: Branch): Json {
  const isAmong = (entry: Json) => moved.some(({ name }) => sameName(name, textAt(entry, ["activity"])));
  const definitions = moved.map(({ path }) => {
    const definition = at(document, path);
    return setAt(definition, ["dependsOn"], listAt(definition, ["dependsOn"]).filter(isAmong));
  });
  // Adding comes first, since removing changes the paths of what follows.
  const added = setAt(document, into.path, [...listAt(document, into.path), ...definitions]);
  return removeActivities(added, from, moved);
}

/** Makes activities inactive, to count as `markAs`. Without it, makes them active. */
export function setInactive(document: Json, activities: Activity[], markAs?: string): Json {
  return activities.reduce((result, { path }) => {
    const stated = setAt(result, [...path, "state"], markAs && "Inactive");
    return setAt(stated, [...path, "onInactiveMarkAs"], markAs);
  }, document);
}
