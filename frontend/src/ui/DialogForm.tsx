import { Alert, Button, Group, Stack } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

interface Props {
  action: string;
  /** The dialog closes when this resolves, and shows why when it rejects. */
  onSubmit: () => Promise<unknown>;
  children: ReactNode;
}

export function DialogForm({ action, onSubmit, children }: Props) {
  const submit = useMutation({ mutationFn: onSubmit, onSuccess: () => modals.closeAll() });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate();
      }}
    >
      <Stack gap="sm">
        {children}
        {submit.error && (
          <Alert color="red" p="xs">
            {submit.error.message}
          </Alert>
        )}
        <DialogButtons action={action} loading={submit.isPending} />
      </Stack>
    </form>
  );
}

export function DialogButtons({
  action,
  ...state
}: {
  action: string;
  loading: boolean;
  disabled?: boolean;
}) {
  return (
    <Group justify="end" gap="xs">
      <Button variant="default" onClick={() => modals.closeAll()}>
        Cancel
      </Button>
      <Button type="submit" {...state}>
        {action}
      </Button>
    </Group>
  );
}
