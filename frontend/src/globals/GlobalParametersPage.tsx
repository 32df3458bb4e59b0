import { Button, EmptyState } from "@mantine/core";
import { IconWorld } from "@tabler/icons-react";
import { useEffect } from "react";
import { api, body } from "../api/client";
import { useFactory } from "../api/queries";
import { may } from "../people/me";
import { navigate, resourceUrl } from "../shell/routes";
import { describeBroken } from "../transfer/importing";
import { attempt } from "../ui/notify";
import { perform } from "../workspace/history";
import { PURPOSE } from "./GlobalParameters";

const createFile = () =>
  perform(
    () => body(api.POST("/api/factory/create/")),
    ({ resources: [file] }) => file && resourceUrl(file),
    { replace: true },
  );

/** Leads to the factory's own file, which holds the global parameters, or offers to create it. */
export function GlobalParametersPage() {
  const { resources, broken } = useFactory();
  const file = resources.find((resource) => resource.kind === "factory");
  const unreadable = broken.find((each) => /^factory\//i.test(each.file));
  useEffect(() => {
    if (file) navigate(resourceUrl(file), { replace: true });
  }, [file]);

  if (file) return null;
  if (unreadable) {
    const description = `${describeBroken(unreadable)} Repair it in a text editor.`;
    return (
      <EmptyState
        mt={120}
        icon={<IconWorld />}
        title="The factory's file cannot be read"
        description={description}
      />
    );
  }
  return (
    <EmptyState mt={120} icon={<IconWorld />} title="No global parameters yet" description={PURPOSE}>
      {may("author") && (
        <EmptyState.Actions>
          <Button onClick={() => attempt("Cannot create the factory's file", createFile)}>
            Add global parameter
          </Button>
        </EmptyState.Actions>
      )}
    </EmptyState>
  );
}
