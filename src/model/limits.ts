/** The limits are well above real use, and refuse absurd input at once, before it exhausts memory. */
export const MAX_TEXT_BYTES = 16 * 1024 * 1024;
/** The HCL parser needs up to 250 times as much memory as the text. Long strings and heredocs do not count. */
export const MAX_HCL_BYTES = 2 * 1024 * 1024;
export const MAX_DEPTH = 100;
export const MAX_ENTRIES = 200_000;

export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep, which is the limit`;

/** The number is spelt out, because formatting it for a locale loads megabytes of tables into every process. */
export const TOO_MANY = "more than the limit of 200,000 entries";

export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= MAX_DEPTH || Object.values(value).some((item) => isTooDeep(item, depth + 1));
}
