import { CloseButton } from "@mantine/core";
import { useEffect, useMemo } from "react";
import { useFactory } from "../api/queries";
import type { ResourceId } from "../api/types";
import { useCommand } from "../commands/useCommand";
import { environmentId } from "../environments/choice";
import { ResourceLink } from "../resources/ResourceLink";
import { keyOf } from "../workspace/store";
import { isOpen, navigate, resourceUrl, useQueryString } from "./routes";
import classes from "./shell.module.css";
import { closeTabs, useTabs, visitTab } from "./tabs";

const MIDDLE_BUTTON = 1;

function scrollIntoView(tab: HTMLElement | null) {
  tab?.scrollIntoView({ inline: "nearest" });
}

/** The tab of a resource that is gone is hidden, and comes back with it, as after a checkout. */
export function OpenTabs({ current }: { current: ResourceId | undefined }) {
  const { resources, environments } = useFactory();
  const existing = useMemo(
    () =>
      new Map<string, ResourceId>(
        [...resources, ...environments.map(environmentId)].map((each) => [keyOf(each), each]),
      ),
    [resources, environments],
  );
  const currentKey = current && keyOf(current);
  const tabs = useTabs().tabs.flatMap(({ key, place }) => {
    const resource = existing.get(key) ?? (key === currentKey ? current : undefined);
    return resource ? { key, resource, url: resourceUrl(resource) + place } : [];
  });
  const index = tabs.findIndex((tab) => tab.key === currentKey);

  const queryString = useQueryString();
  const place = current && isOpen(current) ? queryString : "";
  useEffect(() => {
    if (currentKey) visitTab(currentKey, place);
  }, [currentKey, place]);

  function close(key: string) {
    closeTabs([key]);
    if (key === currentKey) navigate((tabs[index + 1] ?? tabs[index - 1])?.url ?? "/");
  }
  const goTo = (position: number) => navigate(tabs.at(position % tabs.length)?.url ?? "/");
  const others = tabs.map((tab) => tab.key).filter((key) => key !== currentKey);

  useCommand("nextTab", () => goTo(index + 1), others.length > 0);
  useCommand("previousTab", () => goTo(Math.max(index, 0) - 1), others.length > 0);
  useCommand("closeTab", () => currentKey && close(currentKey), !!currentKey);
  useCommand("closeOtherTabs", () => closeTabs(others), others.length > 0);

  return (
    <nav
      className={classes.tabs}
      aria-label="Open resources"
      onWheel={(event) => event.currentTarget.scrollBy({ left: event.deltaY })}
    >
      {tabs.map(({ key, resource, url }) => (
        <div
          key={key}
          ref={key === currentKey ? scrollIntoView : undefined}
          className={classes.tab}
          data-current={key === currentKey || undefined}
        >
          <ResourceLink
            resource={resource}
            href={url}
            aria-current={key === currentKey ? "page" : undefined}
            onAuxClick={(event) => {
              if (event.button !== MIDDLE_BUTTON) return;
              event.preventDefault();
              close(key);
            }}
          />
          <CloseButton size="xs" aria-label={`Close ${resource.name}`} onClick={() => close(key)} />
        </div>
      ))}
    </nav>
  );
}
