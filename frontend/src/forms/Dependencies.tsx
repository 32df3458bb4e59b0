import { Select } from "@mantine/core";
import { sameName } from "../json/names";
import { useEditor } from "../pipeline/editor";
import type { Activity } from "../pipeline/graph";
import { ConditionChips } from "./ConditionChips";
import { Rows } from "./Rows";

/** An activity's incoming edges as a form: the way to draw them from the keyboard. */
export function Dependencies({ activity }: { activity: Activity }) {
  const editor = useEditor();
  const { dependencies } = activity;
  const candidates = activity.parent.activities
    .filter((each) => each !== activity && each.key === each.name)
    .map((each) => each.name)
    .filter((name) => !dependencies.some(({ on }) => sameName(on, name)));

  return (
    <>
      <Rows
        noun="dependency on"
        items={dependencies}
        columns="minmax(0, 1fr)"
        nameOf={({ on }) => on}
        onRemove={({ on }) => editor.connect(on, activity, [])}
      >
        {({ on, conditions }) => (
          <ConditionChips {...{ on, conditions }} onChange={(all) => editor.connect(on, activity, all)} />
        )}
      </Rows>
      <Select
        key={dependencies.length}
        searchable
        aria-label="Runs after"
        placeholder="Add an activity to wait for"
        nothingFoundMessage="No other activity here"
        data={candidates}
        value={null}
        onChange={(name) => name && editor.connect(name, activity, ["Succeeded"])}
      />
    </>
  );
}
