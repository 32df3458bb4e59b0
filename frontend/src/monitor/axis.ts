const MOST_TICKS = 8;
const UNITS: [name: string, milliseconds: number][] = [
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
  ["ms", 1],
];

/** Round times between two offsets in milliseconds, leaving room for the last label. */
export function ticksOf(from: number, to: number) {
  const [name, unit] = UNITS.find(([, size]) => to - from >= 2 * size) ?? ["ms", 1];
  const least = (to - from) / unit / MOST_TICKS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((each) => each * power >= least) ?? 10) * power * unit;
  return Array.from({ length: MOST_TICKS }, (_, index) => (Math.ceil(from / step) + index) * step)
    .filter((at) => at < to - (to - from) / 16)
    .map((at) => ({
      at,
      label: `${(at / unit).toLocaleString("en", { maximumFractionDigits: 3 })} ${name}`,
    }));
}
