const NANOSECONDS: Record<string, bigint> = {
  ns: 1n,
  us: 1_000n,
  µs: 1_000n,
  μs: 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};
/** The micro signs are escapes, since one character past ASCII doubles a bundle in memory and slows its start. */
const TERM = /(\d{0,30})(?:\.(\d{0,30}))?(ns|[u\u00b5\u03bcm]s|s|m|h)/y;
const MAX_INT64 = 2n ** 63n - 1n;

/** A decimal number of units as a whole number of the smallest unit, without passing through a float. */
export const scaleDecimal = (whole: string, fraction: string, unit: bigint): bigint =>
  (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);

/** Reads a duration as Go does (`1h30m`, `1.5s`), in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  let total = 0n;
  TERM.lastIndex = 0;
  do {
    const [, whole = "", fraction = "", unit = ""] = TERM.exec(unsigned) ?? [];
    const scale = NANOSECONDS[unit];
    if (!scale || whole + fraction === "") return undefined;
    total += scaleDecimal(whole, fraction, scale);
    if (total > MAX_INT64) return undefined;
  } while (TERM.lastIndex < unsigned.length);
  return text.startsWith("-") ? -total : total;
}

/** Writes nanoseconds as Go does: `1h30m0s`, `1.5s`, `200ms`. */
export function formatDuration(nanoseconds: number | bigint): string {
  const total = typeof nanoseconds === "bigint" ? nanoseconds : BigInt(Math.round(nanoseconds));
  if (total < 0n) return `-${formatDuration(-total)}`;
  if (total === 0n) return "0s";
  if (total < 1_000n) return `${total}ns`;
  if (total < 1_000_000n) return `${decimal(total, 3)}µs`;
  if (total < 1_000_000_000n) return `${decimal(total, 6)}ms`;
  const minutes = total / 60_000_000_000n;
  const seconds = `${decimal(total % 60_000_000_000n, 9)}s`;
  if (minutes === 0n) return seconds;
  return minutes < 60n ? `${minutes}m${seconds}` : `${minutes / 60n}h${minutes % 60n}m${seconds}`;
}

function decimal(value: bigint, places: number): string {
  const digits = value.toString().padStart(places + 1, "0");
  const fraction = digits.slice(-places).replace(/0+$/, "");
  return digits.slice(0, -places) + (fraction && `.${fraction}`);
}

/** A checked duration in milliseconds; none is 0. */
export const milliseconds = (text: string | undefined): number => Number(parseDuration(text ?? "") ?? 0n) / 1e6;
