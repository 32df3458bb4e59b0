import { Anchor } from "@mantine/core";
import { IconMinus, IconPencil, IconPlus } from "@tabler/icons-react";
import { Link } from "wouter";
import { kindOf } from "../resources/kinds";
import { PUBLISHED } from "../revisions/queries";
import { historyUrl, resourceUrl } from "../shell/routes";
import classes from "./publishing.module.css";
import type { Difference } from "./queries";

const SIGNS = {
  added: <IconPlus size={14} color="var(--good)" />,
  changed: <IconPencil size={14} color="var(--caution)" />,
  removed: <IconMinus size={14} color="var(--bad)" />,
};

/** What is new has nothing to be compared with. */
const urlOf = (each: Difference) =>
  each.change === "added" ? resourceUrl(each) : `${historyUrl(each)}?version=${PUBLISHED}`;

/** With `onFollow`, the changes are the draft's, and each links to its diff. */
export function DifferenceList({ changes, onFollow }: { changes: Difference[]; onFollow?: () => void }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may have no link to focus
    <ul aria-label="Changes" tabIndex={0} className={classes.changes}>
      {changes.map((each) => (
        <li key={`${each.kind}/${each.name}`}>
          {SIGNS[each.change]}
          {onFollow && each.kind !== "file" ? (
            <Anchor inherit component={Link} href={urlOf(each)} onClick={onFollow}>
              {each.name}
            </Anchor>
          ) : (
            <span>{each.name}</span>
          )}
          <small>
            {kindOf(each.kind).noun}, {each.change}
          </small>
        </li>
      ))}
    </ul>
  );
}
