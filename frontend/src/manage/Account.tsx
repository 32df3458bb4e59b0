import { Button, PasswordInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useState } from "react";
import { api } from "../api/client";
import { me } from "../people/me";
import { DialogForm } from "../ui/DialogForm";
import { notify } from "../ui/notify";
import { Section } from "./parts";
import { MyTokens } from "./Tokens";

export const PASSWORD_RULE = "At least 8 characters, and not a common one.";

const FIELDS = { current: "Current password", new: "New password", again: "New password again" };

export function Account() {
  if (!me.isUser) {
    const purpose =
      "You came in by the server's own link, as an administrator. For a password and API tokens, add a user and sign in as them.";
    return <Section title="My account" purpose={purpose} />;
  }
  const ask = () => modals.open({ title: "Change my password", children: <PasswordForm /> });
  return (
    <>
      <Section
        title="My account"
        purpose={`You are signed in as ${me.name}, with the role of ${me.role}.`}
        action={
          <Button variant="default" onClick={ask}>
            Change password
          </Button>
        }
      />
      <MyTokens />
    </>
  );
}

function PasswordForm() {
  const [typed, setTyped] = useState({ current: "", new: "", again: "" });
  async function change() {
    const { again, ...passwords } = typed;
    if (again !== passwords.new) throw new Error("The two new passwords differ.");
    await api.PUT("/api/me/password/", { body: passwords });
    notify("Your password is changed", "You are signed out everywhere else.");
  }
  return (
    <DialogForm action="Change" onSubmit={change}>
      {(["current", "new", "again"] as const).map((key) => (
        <PasswordInput
          key={key}
          required
          data-autofocus={key === "current" || undefined}
          label={FIELDS[key]}
          description={key === "new" && PASSWORD_RULE}
          autoComplete={key === "current" ? "current-password" : "new-password"}
          value={typed[key]}
          onChange={(event) => setTyped({ ...typed, [key]: event.currentTarget.value })}
        />
      ))}
    </DialogForm>
  );
}
