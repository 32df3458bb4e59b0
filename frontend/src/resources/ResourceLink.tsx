import type { ComponentProps } from "react";
import { Link } from "wouter";
import type { ResourceId } from "../api/types";
import { resourceUrl } from "../shell/routes";
import { kindOf } from "./kinds";
import classes from "./resources.module.css";

type Props = { resource: ResourceId } & Pick<
  ComponentProps<"a">,
  "aria-current" | "title" | "href" | "onAuxClick"
>;

export function ResourceLink({ resource, href = resourceUrl(resource), ...props }: Props) {
  const { icon: Glyph } = kindOf(resource.kind);
  return (
    <Link className={classes.link} href={href} title={resource.name} {...props}>
      <Glyph size={15} stroke={1.7} aria-hidden />
      <span>{resource.name}</span>
    </Link>
  );
}
