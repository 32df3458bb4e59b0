import { IconPinFilled } from "@tabler/icons-react";
import type { Activity } from "../pipeline/graph";
import { entryOf, useWatched } from "../runs/watching";

const LABEL = "The result came from a pin";

/** On a node that did not really run in the shown run, whatever is pinned now. */
export function PinnedResult({ activity }: { activity: Activity }) {
  const wasPinned = useWatched(({ nodes }) => entryOf(nodes, activity)?.origin === "pinned");
  return (
    wasPinned && <IconPinFilled role="img" aria-label={LABEL} title={LABEL} size={18} color="var(--pinned)" />
  );
}
