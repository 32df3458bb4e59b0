import { expect, test } from "vitest";
import { ticksOf } from "./axis";

const labels = (from: number, to: number) => ticksOf(from, to).map((tick) => tick.label);

test("ticks are round in the unit that suits the span", () => {
  expect(labels(0, 900)).toEqual(["0 ms", "200 ms", "400 ms", "600 ms", "800 ms"]);
  expect(labels(0, 20 * 60_000)).toEqual(["0 min", "5 min", "10 min", "15 min"]);
});

test("a short span late in a run still tells its ticks apart", () => {
  expect(labels(4000.03, 4000.21)).toEqual(["4,000.05 ms", "4,000.1 ms", "4,000.15 ms"]);
});
