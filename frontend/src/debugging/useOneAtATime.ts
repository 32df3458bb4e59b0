import { useRef } from "react";
import { attempt } from "../ui/notify";

/** An action that ignores a second press while the first is under way, so that nothing starts twice. */
export function useOneAtATime<Input = void>(
  failureTitle: string,
  action: (input: Input) => Promise<unknown>,
) {
  const isBusy = useRef(false);
  return async (input: Input) => {
    if (isBusy.current) return;
    isBusy.current = true;
    await attempt(failureTitle, () => action(input));
    isBusy.current = false;
  };
}
