import { notifications } from "@mantine/notifications";

export function notifyFailure(title: string, cause: unknown) {
  const message = cause instanceof Error ? cause.message : String(cause);
  notifications.show({ title, message, color: "red", autoClose: 9000 });
}

/** Runs an action whose only way to fail is to tell the user. Resolves to whether it worked. */
export async function attempt(failureTitle: string, action: () => Promise<unknown>): Promise<boolean> {
  try {
    await action();
    return true;
  } catch (error) {
    notifyFailure(failureTitle, error);
    return false;
  }
}

/** Tells of a side effect that the screen does not show. */
export const notify = (title: string, message: string) => notifications.show({ title, message });
