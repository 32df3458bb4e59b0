import { Button, EmptyState, SegmentedControl } from "@mantine/core";
import { IconHistory, IconPencil, IconRestore } from "@tabler/icons-react";
import { Suspense, useEffect, useState } from "react";
import { Link } from "wouter";
import type { ResourceId } from "../api/types";
import { may } from "../people/me";
import { kindOf } from "../resources/kinds";
import { resourceUrl, useQueryString } from "../shell/routes";
import layout from "../ui/layout.module.css";
import { attempt } from "../ui/notify";
import { Pending } from "../ui/Pending";
import { Difference } from "./Difference";
import { type Against, HEAD, PUBLISHED, restore, useComparison, useHistory } from "./queries";
import { RevisionList } from "./RevisionList";
import type { ResourceHistory } from "./types";

export function HistoryPage({ resource }: { resource: ResourceId }) {
  const { data: history, error } = useHistory(resource);
  if (!history) return <Pending error={error} />;
  if (!history.revisions.length && !history.head && !history.published) {
    const title = `No ${kindOf(resource.kind).noun} called "${resource.name}" has a history`;
    return (
      <EmptyState mt={120} icon={<IconHistory />} title={title} description="It may have been renamed." />
    );
  }
  return <Versions resource={resource} history={history} />;
}

function Versions({ resource, history }: { resource: ResourceId; history: ResourceHistory }) {
  const linked = new URLSearchParams(useQueryString()).get("version");
  const [chosen, choose] = useState(linked);
  useEffect(() => void (linked && choose(linked)), [linked]);
  const [wanted, setWanted] = useState<Against>("current");
  const versions = [
    ...history.revisions.map(({ id }) => String(id)),
    ...(history.head ? [HEAD] : []),
    ...(history.published ? [PUBLISHED] : []),
  ];
  const current = history.etag && history.revisions.length ? versions[0] : undefined;
  const version = (versions.find((each) => each === chosen) ??
    versions.find((each) => each !== current) ??
    current) as string;
  const isDeletion = history.revisions.find(({ id }) => String(id) === version)?.event === "deleted";
  // Nothing has changed since the current revision, and neither a commit nor a deletion has changes of its own.
  const only =
    version === current
      ? "previous"
      : [HEAD, PUBLISHED].includes(version) || isDeletion
        ? "current"
        : undefined;
  const against = only ?? wanted;
  const { data, error } = useComparison(resource, version, against, [
    history.etag,
    versions[0],
    history.head?.id,
    history.published,
  ]);

  const actions = (
    <>
      <SegmentedControl<Against>
        size="xs"
        aria-label="Compare"
        value={against}
        onChange={setWanted}
        data={[
          { value: "current", label: "Changes since", disabled: only === "previous" },
          { value: "previous", label: "Changes in it", disabled: only === "current" },
        ]}
      />
      {history.etag && (
        <Button
          component={Link}
          href={resourceUrl(resource)}
          variant="default"
          leftSection={<IconPencil size={14} />}
        >
          {may("author") ? "Edit" : "Open"}
        </Button>
      )}
      {may("author") && (
        <Button
          leftSection={<IconRestore size={14} />}
          disabled={version === current}
          onClick={() => attempt("Cannot restore", () => restore(resource, version, history.etag))}
        >
          Restore
        </Button>
      )}
    </>
  );

  return (
    <div className={layout.row}>
      <title>{`History of ${resource.name} · Pipeyard`}</title>
      <Suspense fallback={<Pending />}>
        {data ? (
          <Difference name={resource.name} comparison={data} actions={actions} />
        ) : (
          <Pending error={error} />
        )}
      </Suspense>
      <RevisionList history={history} current={current} chosen={version} onChoose={choose} />
    </div>
  );
}
