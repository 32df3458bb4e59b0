import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useMemo, useRef } from "react";
import { Link } from "wouter";
import { ResourceLink } from "../resources/ResourceLink";
import { moveFocusByArrow } from "../shell/arrows";
import classes from "./search.module.css";
import { describe, resourceOf, type Spot, urlOf } from "./spots";

interface Props<T> {
  label: string;
  spots: T[];
  sign?: (spot: T) => ReactNode;
  children: (spot: T) => ReactNode;
}

/** Links to spots, under their resources. Only those in view are drawn. */
export function SpotList<T extends Spot>({ label, spots, sign, children }: Props<T>) {
  const rows = useMemo(
    () =>
      [...Map.groupBy(spots, (spot) => spot.resource)].flatMap(([resource, inside]) => [resource, ...inside]),
    [spots],
  );
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 44,
    overscan: 10,
  });

  return (
    <nav ref={scroller} className={classes.spots} aria-label={label} onKeyDown={moveFocusByArrow}>
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const row = rows[index] as T | string;
          return (
            <div
              key={index}
              ref={list.measureElement}
              data-index={index}
              style={{ translate: `0 ${start}px` }}
            >
              {typeof row === "string" ? (
                <ResourceLink resource={resourceOf({ resource: row })} />
              ) : (
                <Link href={urlOf(row)} className={classes.spot}>
                  {sign?.(row)}
                  <div>
                    <small title={describe(row)}>{describe(row)}</small>
                    {children(row)}
                  </div>
                </Link>
              )}
            </div>
          );
        })}
      </div>
    </nav>
  );
}
