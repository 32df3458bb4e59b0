import { useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { IconActivity, IconCommand, IconLogout, IconMoon, IconPencil, IconSun } from "@tabler/icons-react";
import { type FormEvent, useEffect } from "react";
import { Link } from "wouter";
import { renewCsrfToken } from "../api/client";
import { shortcutOf } from "../commands/keys";
import { runCommand, useCommand } from "../commands/useCommand";
import { IconButton } from "../ui/IconButton";
import { attempt } from "../ui/notify";
import { rememberAuthoring, returnToAuthoring } from "./panes";
import classes from "./shell.module.css";

function signOut(event: FormEvent<HTMLFormElement>) {
  event.preventDefault();
  const form = event.currentTarget;
  attempt("Cannot sign out", async () => {
    form.csrfmiddlewaretoken.value = await renewCsrfToken();
    form.submit();
  });
}

export function Rail({ isMonitoring }: { isMonitoring: boolean }) {
  const { toggleColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === "dark";
  useCommand("theme", toggleColorScheme);
  useEffect(() => {
    if (!isMonitoring) rememberAuthoring();
  });

  return (
    <nav className={classes.rail} aria-label="Sections">
      <Link href="/" aria-label="Pipeyard" className={classes.logo}>
        <img src="/static/icon.svg" alt="" width={26} height={26} />
      </Link>
      <button
        type="button"
        className={classes.section}
        aria-current={!isMonitoring}
        onClick={returnToAuthoring}
      >
        <IconPencil size={19} stroke={1.7} /> Author
      </button>
      <Link href="/runs" className={classes.section} aria-current={isMonitoring}>
        <IconActivity size={19} stroke={1.7} /> Monitor
      </Link>
      <IconButton
        mt="auto"
        label="All commands"
        shortcut={shortcutOf("palette")}
        icon={IconCommand}
        onClick={() => runCommand("palette")}
      />
      <IconButton
        label={isDark ? "Light theme" : "Dark theme"}
        icon={isDark ? IconSun : IconMoon}
        onClick={toggleColorScheme}
      />
      <form method="post" action="/sign-out/" onSubmit={signOut}>
        <input type="hidden" name="csrfmiddlewaretoken" />
        <IconButton type="submit" label="Sign out" icon={IconLogout} />
      </form>
    </nav>
  );
}
