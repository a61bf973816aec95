import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";

test("on Windows, each argument of npm.cmd is quoted for its shell", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "windows-"));
  writeFileSync(join(cwd, "npm.cmd"), "");
  // No Windows is at hand, so a script that prints its command line stands in for cmd.exe.
  writeFileSync(join(cwd, "cmd.exe"), '#!/bin/sh\nprintf "%s " "$@"\n', { mode: 0o755 });
  vi.stubEnv("comspec", join(cwd, "cmd.exe"));
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "win32" });
  onTestFinished(() => {
    Object.defineProperty(process, "platform", { value: platform });
    rmSync(cwd, { recursive: true });
  });
  // The library reads the platform when it is first loaded.
  const { outputOf } = await import("../../src/cli/pulumi.ts");

  const line = await outputOf(join(cwd, "npm.cmd"), ["add", "My Files/a&b.tgz"], { cwd, env: { PATHEXT: ".CMD" } });
  expect(line).toContain('npm.cmd" "add" "My Files/a&b.tgz"');
});
