import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ClaimsFile } from "../../src/plugin/ownership/claims-file.ts";

/** This is above the highest process ID of Linux and macOS. */
const NO_PROCESS = 2 ** 22 + 1;

test("the files of killed processes are removed, except another run's recent ones", () => {
  const temporary = mkdtempSync(join(tmpdir(), "steppe-claims-test-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(temporary, { recursive: true });
  });
  vi.stubEnv("TMPDIR", temporary);
  const folder = join(temporary, `steppe-claims-${process.getuid()}`);
  mkdirSync(folder);
  const leave = (engine: string, pid: number, hours: number) => {
    const [name, time] = [`${engine}.${pid}.nomad.${hours}`, new Date(Date.now() - hours * 3_600_000)];
    writeFileSync(join(folder, name), "");
    utimesSync(join(folder, name), time, time);
    return name;
  };
  leave("this", NO_PROCESS, 0);
  leave("other", NO_PROCESS, 2);
  const kept = [leave("other", NO_PROCESS, 0), leave("other", process.pid, 2), leave("this", process.pid, 2)];

  const file = new ClaimsFile("this", "nomad");
  file.open();
  expect(file.peers()).toEqual([kept[2]]);
  file.close();
  expect(readdirSync(folder).sort()).toEqual(kept.sort());
});
