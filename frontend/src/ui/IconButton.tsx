import { ActionIcon, type ActionIconProps, Tooltip } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import type { ComponentProps } from "react";
import { steady } from "./steady";

type Props = ActionIconProps &
  Omit<ComponentProps<"button">, keyof ActionIconProps> & {
    label: string;
    icon: Icon;
    shortcut?: string;
    pressed?: boolean;
  };

export const IconButton = steady(({ label, icon: Glyph, shortcut, pressed, ...props }: Props) => {
  return (
    <Tooltip label={shortcut ? `${label} (${shortcut})` : label}>
      <ActionIcon
        aria-label={label}
        aria-pressed={pressed}
        variant={pressed ? "light" : "subtle"}
        color={pressed ? undefined : "gray"}
        {...props}
      >
        <Glyph size={17} stroke={1.75} />
      </ActionIcon>
    </Tooltip>
  );
});
