import { useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import {
  IconActivity,
  IconBriefcase,
  IconCommand,
  IconLogout,
  IconMoon,
  IconPencil,
  IconSun,
} from "@tabler/icons-react";
import { type FormEvent, useEffect } from "react";
import { Link } from "wouter";
import { renewCsrfToken } from "../api/client";
import { shortcutOf } from "../commands/keys";
import { runCommand, useCommand } from "../commands/useCommand";
import { me } from "../people/me";
import { IconButton } from "../ui/IconButton";
import { attempt } from "../ui/notify";
import { rememberAuthoring, returnToAuthoring } from "./panes";
import type { Area } from "./routes";
import classes from "./shell.module.css";

function signOut(event: FormEvent<HTMLFormElement>) {
  event.preventDefault();
  const form = event.currentTarget;
  attempt("Cannot sign out", async () => {
    form.csrfmiddlewaretoken.value = await renewCsrfToken();
    form.submit();
  });
}

export function Rail({ area }: { area: Area }) {
  const { toggleColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === "dark";
  useCommand("theme", toggleColorScheme);
  useEffect(() => {
    if (area === "author") rememberAuthoring();
  });

  return (
    <nav className={classes.rail} aria-label="Sections">
      <Link href="/" aria-label="Pipeyard" className={classes.logo}>
        <img src="/static/icon.svg" alt="" width={26} height={26} />
      </Link>
      <button
        type="button"
        className={classes.section}
        aria-current={area === "author"}
        onClick={returnToAuthoring}
      >
        <IconPencil size={19} stroke={1.7} /> Author
      </button>
      <Link href="/runs" className={classes.section} aria-current={area === "monitor"}>
        <IconActivity size={19} stroke={1.7} /> Monitor
      </Link>
      <Link href="/manage" className={classes.section} aria-current={area === "manage"}>
        <IconBriefcase size={19} stroke={1.7} /> Manage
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
        <IconButton type="submit" label={me.isUser ? `Sign out ${me.name}` : "Sign out"} icon={IconLogout} />
      </form>
    </nav>
  );
}
