import { Anchor } from "@mantine/core";
import { Link } from "wouter";
import { may } from "../people/me";
import { resourceUrl } from "../shell/routes";
import { environmentId, useEnvironment } from "./choice";

export const needsEnvironment = (errorCode: string | undefined) => errorCode === "NotInEnvironment";

/** The way out of a failure for which `needsEnvironment` holds. */
export function EnvironmentLink() {
  const name = useEnvironment();
  if (!name || !may("author")) return null;
  return (
    <Anchor
      inherit
      component={Link}
      fw={600}
      c="inherit"
      underline="always"
      flex="none"
      href={resourceUrl(environmentId(name))}
    >
      Map it or mark it real
    </Anchor>
  );
}
