/** A page may have hundreds of controls, and a key changes one. These keep the rest from being drawn again. */

import { type ComponentType, memo, useLayoutEffect, useMemo, useRef, useState } from "react";

type Handler = (...values: unknown[]) => unknown;

/** Like `memo`, but a new `onSomething` is no reason to draw. The latest one is always the one called. */
export function steady<Props extends object>(component: ComponentType<Props>) {
  const Drawn = memo(component) as unknown as ComponentType<Props>;
  // biome-ignore lint/correctness/noComponentHookFactories: like `memo`, this is called as a module loads
  return function Steady(props: Props) {
    const latest = useRef(props);
    useLayoutEffect(() => {
      latest.current = props;
    });
    const [handlers] = useState<Record<string, Handler>>({});
    for (const key of Object.keys(props).filter((each) => /^on[A-Z]/.test(each))) {
      handlers[key] ??= (...values) => (latest.current as Record<string, Handler>)[key]?.(...values);
    }
    return <Drawn {...props} {...handlers} />;
  };
}

/** The same object for as long as its JSON is the same, for the value of a context. */
export function useSteady<T>(value: T): T {
  const text = JSON.stringify(value);
  return useMemo(() => JSON.parse(text), [text]);
}
