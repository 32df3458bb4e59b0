import { modals } from "@mantine/modals";
import type { ReactNode } from "react";

/** Without a close button, the focus starts in the first field. Cancel and Escape close it. */
export const openDialog = (title: string, children: ReactNode) =>
  modals.open({ title, children, size: "lg", withCloseButton: false });
