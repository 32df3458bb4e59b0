import { Badge } from "@mantine/core";
import { IconGitCommit } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { formatDateTime } from "../runs/time";
import { SidePane } from "../ui/SidePane";
import { HEAD, PUBLISHED } from "./queries";
import classes from "./revisions.module.css";
import type { ResourceHistory, RevisionSummary } from "./types";

const EVENTS: Record<RevisionSummary["event"], string> = {
  found: "Found on disk",
  created: "Created",
  edited: "Edited",
  renamed: "Renamed",
  restored: "Restored",
  deleted: "Deleted",
};

interface Props {
  history: ResourceHistory;
  current: string | undefined;
  chosen: string;
  onChoose: (version: string) => void;
}

export function RevisionList({
  history: { revisions, head, whyNoHead, published },
  current,
  chosen,
  onChoose,
}: Props) {
  const choice = (version: string, title: ReactNode, detail: string) => (
    <label key={version} className={classes.version}>
      <input type="radio" name="version" checked={version === chosen} onChange={() => onChoose(version)} />
      <b>
        {title}
        {version === current && (
          <Badge component="span" size="sm" variant="default" tt="none">
            Current
          </Badge>
        )}
      </b>
      <span title={detail}>{detail}</span>
    </label>
  );

  return (
    <SidePane title="History">
      <div role="radiogroup" aria-label="Version" className={classes.versions}>
        {published && choice(PUBLISHED, "Published", `Version ${published}, which triggers run`)}
        {head ? (
          choice(
            HEAD,
            <>
              Git HEAD <IconGitCommit size={16} aria-hidden />
            </>,
            `${head.id.slice(0, 7)} ${head.subject}`,
          )
        ) : (
          <p className={classes.note}>{whyNoHead}</p>
        )}
        {revisions.map(({ id, event, name, saved }) =>
          choice(
            String(id),
            EVENTS[event],
            formatDateTime(saved) + (name === revisions[0]?.name ? "" : `, as ${name}`),
          ),
        )}
      </div>
    </SidePane>
  );
}
