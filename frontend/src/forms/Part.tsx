import { type ReactNode, use, useEffect, useRef } from "react";
import { FieldContext } from "../expressions/site";
import type { Path } from "../json/json";
import { adjustPlace, usePlace } from "../pipeline/place";
import { useSteady } from "../ui/steady";

const CONTROLS = ":is(input:not([type=hidden]), textarea, select, [contenteditable], button):not(:disabled)";
const MOST_FRAMES = 120;

export const isWithin = (dottedPath: string | undefined, fieldId: string) =>
  `${dottedPath}.`.startsWith(`${fieldId}.`);

/** The controls of a place within a field, such as one header. A link to that place leads to them. */
export function Part({ at, children }: { at: Path; children: ReactNode }) {
  const path = useSteady([...use(FieldContext), ...at]);
  return (
    <div data-part={path.join(".")} style={{ display: "contents" }}>
      <FieldContext value={path}>{children}</FieldContext>
    </div>
  );
}

/** When the address names a place within `id`, the nearest control inside this ref takes the focus. */
export function useSought(id: string) {
  const ref = useRef<HTMLDivElement>(null);
  const { field } = usePlace();
  const sought = isWithin(field, id) ? field : undefined;

  useEffect(() => {
    if (!sought) return;
    let frame = 0;
    function focus(framesLeft: number) {
      const parts = [...(ref.current?.querySelectorAll<HTMLElement>("[data-part]") ?? [])];
      const part = parts.findLast(({ dataset }) => isWithin(sought, dataset.part ?? "")) ?? ref.current;
      const control = part?.querySelector<HTMLElement>(CONTROLS);
      // An editor may still be loading.
      if (!control && framesLeft) {
        frame = requestAnimationFrame(() => focus(framesLeft - 1));
        return;
      }
      (control ?? ref.current)?.scrollIntoView({ block: "center" });
      control?.focus();
      if (control instanceof HTMLInputElement) control.select();
      adjustPlace({ field: undefined });
    }
    focus(MOST_FRAMES);
    return () => cancelAnimationFrame(frame);
  }, [sought]);

  return ref;
}
