import type { XYPosition } from "@xyflow/react";
import { createContext, use } from "react";
import { api, body } from "../api/client";
import type { ActivityType } from "../api/types";
import { freeSpot, type Positions, roomIn, rounded } from "../canvas/positions";
import { at, type Json, type JsonObject, listAt, objectAt, type Path, setAt } from "../json/json";
import { sameName, unusedName } from "../json/names";
import { offerExtraction } from "../refactoring/offering";
import { counted } from "../ui/figures";
import { notify } from "../ui/notify";
import { editorOf } from "../workspace/editing";
import { rename } from "../workspace/history";
import { edit } from "../workspace/saving";
import type { Edit } from "../workspace/store";
import { insertInto, moveActivities, removeActivities, setConditions, setInactive } from "./edits";
import {
  type Activity,
  type Branch,
  branchTitle,
  type Condition,
  type Link,
  linksIn,
  refusalIn,
  refusalOfAll,
  withDescendants,
} from "./graph";
import { currentPlace, placeUrl, select } from "./place";
import type { PipelineView } from "./view";

export type Editor = ReturnType<typeof createEditor>;

/** Null where a pipeline is only shown. */
export const EditorContext = createContext<Editor | null>(null);

export const useEditor = () => use(EditorContext) as Editor;

/** What can be done to the pipeline in view. Each call is one undo step. */
export function createEditor({ name, graph, branch, positions, selected }: PipelineView) {
  const inDocument = (update: Edit["update"]): Edit => ({ kind: "pipeline", name, update });

  /** Also stores where automatic layout put the rest, so that a change of shape moves nothing else. */
  function inLayout(moved: Positions = new Map(), forgotten: Activity[] = []): Edit {
    const gone = new Set(forgotten.map((activity) => activity.key));
    const placed = [...positions, ...moved].map(([key, position]) => [key, rounded(position)]);
    const update = (layout: Json) => {
      const entries = [...Object.entries(objectAt(layout, ["positions"])), ...placed];
      return setAt(
        layout,
        ["positions"],
        Object.fromEntries(entries.filter(([key]) => !gone.has(key as string))),
      );
    };
    return { kind: "layout", name, update };
  }

  const { update, set, setAndFollow } = editorOf({ kind: "pipeline", name });

  const setAndComplete = (activity: Activity, field: Path, value: Json | undefined) =>
    setAndFollow(activity, field, value, completed);

  return {
    update,
    set,

    add(type: ActivityType, where: { position?: XYPosition; into?: Branch; link?: Link } = {}) {
      const { into = branch, position = freeSpot(branch, positions, selected[0]), link } = where;
      const key = unusedName(type.label.replace(/[^\p{L}\p{N} _-]/gu, ""), graph.activities.keys());
      const definition = { name: key, ...(type.template as JsonObject) };
      const reason = refusalIn(into, type);
      if (reason) {
        const spot = into === branch ? position : undefined;
        return offerExtraction({
          pipeline: name,
          into,
          activities: [definition],
          position: spot,
          positions,
          reason,
        });
      }
      const addition = inDocument((document) => {
        const path = [...into.path, listAt(document, into.path).length];
        const added = setAt(document, path, definition);
        return link ? insertInto(added, link, { name: key, path }) : added;
      });
      if (into !== branch) return edit([addition, inLayout()]);
      edit([addition, inLayout(link ? roomIn(link, positions, key, position) : new Map([[key, position]]))]);
      select(branch, [key]);
    },

    move: (moved: Positions, gesture?: string) => edit([inLayout(moved)], gesture),

    insert(activity: Activity, link: Link, dropped?: XYPosition) {
      const insertion = inDocument((document) => insertInto(document, link, activity));
      edit([insertion, inLayout(roomIn(link, positions, activity.key, dropped))]);
    },

    moveInto(into: Branch, activities: Activity[]) {
      const reason = refusalOfAll(into, activities);
      if (reason) {
        const definitions = activities.map((each) => each.definition as JsonObject);
        return offerExtraction({
          pipeline: name,
          into,
          activities: definitions,
          areMoved: true,
          positions: new Map(),
          reason,
        });
      }
      const moved = branch.activities.filter((each) => activities.includes(each));
      const cut = linksIn(branch).filter(
        ({ source, target }) => moved.includes(source) !== moved.includes(target),
      );
      const move = inDocument((document) => moveActivities(document, branch, moved, into));
      edit([move, inLayout(new Map(), moved)]);
      select(branch, []);
      const lost = cut.length
        ? `An edge cannot cross a container's wall, so ${counted(cut.length, "edge")} had to go.`
        : "";
      notify(`Moved to ${branchTitle(into, "the top level")}`, lost);
    },

    setInactive: (activities: Activity[], markAs?: string) =>
      update((document) => setInactive(document, activities, markAs)),

    /** Each edge keeps any conditions that it has already. */
    addEdges(sources: Activity[], condition: Condition, target: Activity) {
      const add = (document: Json, { name: source }: Activity) => {
        const existing = target.dependencies.find(({ on }) => sameName(on, source))?.conditions ?? [];
        return source
          ? setConditions(document, target, source, [...new Set([...existing, condition])])
          : document;
      };
      edit([inDocument((document) => sources.reduce(add, document)), inLayout()]);
    },

    connect(source: string, target: Activity, conditions: Condition[]) {
      edit([inDocument((document) => setConditions(document, target, source, conditions)), inLayout()]);
    },

    /** `trimmed` are links with the conditions that they are to keep. */
    remove(activities: Activity[], trimmed: Link[] = []) {
      const trim = (document: Json, link: Link) =>
        setConditions(document, link.target, link.source.name, link.conditions);
      const removal = inDocument((document) =>
        removeActivities(trimmed.reduce(trim, document), branch, activities),
      );
      edit([removal, inLayout(new Map(), activities.flatMap(withDescendants))]);
      select(branch, []);
    },

    async renameActivity(activity: Activity, newName: string) {
      if (activity.key !== activity.name) {
        // Nothing can refer to a name that is missing or taken, so there is nothing else to rewrite.
        set([...activity.path, "name"], newName);
        return select(branch, [newName]);
      }
      const follow = (key: string) => (key === activity.key ? newName : key);
      await rename({ kind: "activity", pipeline: name, name: activity.name, newName }, () => {
        const { container, selected, ...place } = currentPlace();
        return placeUrl({
          ...place,
          container: container && follow(container),
          selected: selected?.map(follow),
        });
      });
    },

    setField(activity: Activity, field: Path, value: Json | undefined) {
      // A new group of settings needs the `type` that ADF expects it to have.
      const startsGroup = at(activity.definition, field.slice(0, -1)) === undefined;
      if (startsGroup) setAndComplete(activity, field, value);
      else set([...activity.path, ...field], value);
    },

    setReference: setAndComplete,
  };
}

async function completed(activity: Json) {
  const reply = await body(
    api.POST("/api/catalog/complete/", { body: { activity: activity as JsonObject } }),
  );
  return reply.activity as Json;
}
