import { Alert, Button, Group } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconAlertTriangle } from "@tabler/icons-react";
import { attempt } from "../ui/notify";
import { Clashes } from "./Clashes";
import { clashesOf, discardUnsaved, saveNow } from "./saving";
import { isSaving, useWorkspace } from "./store";

/** Stands between unsaved edits and their loss: asks before the page closes, and says when saving fails. */
export function UnsavedGuard() {
  const failure = useWorkspace((state) => state.failure);

  useWindowEvent("beforeunload", (event) => {
    if (!isSaving(useWorkspace.getState())) return;
    saveNow();
    event.preventDefault();
  });

  if (!failure) return null;
  const clashes = clashesOf(failure);
  if (clashes.length) return <Clashes clashes={clashes} />;
  return (
    <Alert color="red" radius={0} py={8} flex="none" icon={<IconAlertTriangle />}>
      <Group gap="xs">
        <span style={{ flex: 1 }}>
          <b>Your latest edits are not saved.</b> {failure.message}
        </span>
        <Button color="red" onClick={saveNow}>
          Try again
        </Button>
        <Button variant="default" onClick={() => attempt("Cannot read the file", discardUnsaved)}>
          Discard my edits
        </Button>
      </Group>
    </Alert>
  );
}
