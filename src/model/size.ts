import { scaleDecimal } from "./duration.ts";

const PREFIXES = "kmgtpe";
const SIZE = /^([\d,]{0,30})(?:\.(\d{0,30}))? *(?:([kmgtpe])(i)?)?b?$/i;

/** Reads a size such as `10GiB` or `500 MB`, in bytes. */
export function parseSize(text: string): bigint | undefined {
  const [, grouped = "", fraction = "", prefix, binary] = SIZE.exec(text.trim()) ?? [];
  const whole = grouped.replaceAll(",", "");
  if (whole + fraction === "") return undefined;
  const power = prefix ? PREFIXES.indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = scaleDecimal(whole, fraction, (binary ? 1024n : 1000n) ** BigInt(power));
  return bytes < 2n ** 63n ? bytes : undefined;
}

/** Writes bytes in the largest unit that loses nothing: `1.0 GiB`, `500 MB`, `1025 B`. */
export function formatSize(size: number | bigint): string {
  const bytes = BigInt(size);
  for (let power = PREFIXES.length; power > 0; power--) {
    for (const base of [1024n, 1000n]) {
      const unit = base ** BigInt(power);
      if (bytes < unit || (bytes * 10n) % unit !== 0n) continue;
      const tenths = (bytes * 10n) / unit;
      const name = `${PREFIXES.charAt(power - 1).toUpperCase()}${base === 1024n ? "iB" : "B"}`;
      if (tenths < 100n) return `${tenths / 10n}.${tenths % 10n} ${name}`;
      if (tenths % 10n === 0n) return `${tenths / 10n} ${name}`;
    }
  }
  return `${bytes} B`;
}
