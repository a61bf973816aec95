/** The outcome of one check. Whatever is not `ok` comes with its fix. */
export interface Finding {
  check: string;
  status: "ok" | "warning" | "failed";
  detail: string;
  fix?: string;
}

export const ok = (check: string, detail: string): Finding => ({ check, status: "ok", detail });

export const warning = (check: string, detail: string, fix: string): Finding => ({
  check,
  status: "warning",
  detail,
  fix,
});

export const failed = (check: string, detail: string, fix: string): Finding => ({
  check,
  status: "failed",
  detail,
  fix,
});
