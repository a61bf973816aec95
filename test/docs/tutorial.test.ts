/** Follows docs/tutorial.md to the letter with a plain `pulumi`, from the step after its cluster has started. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { openProject } from "../../scripts/pulumi/project.ts";
import { programHost } from "../../scripts/sdk/hosts.ts";
import { useNomad } from "../support/agents.ts";
import { failureOf } from "../support/eventually.ts";
import { codeIn, expectShown, pages } from "./pages.ts";

const nomad = await useNomad();
const { text } = pages.find(({ file }) => file === join("docs", "tutorial.md"));
const blocks = text.slice(text.indexOf("## 2.")).matchAll(/(?:`([\w.]+)`[^`\n]*:\n\n)?^```(\w+)\n(.*?)^```/gms);

/** The lines of a diff as they are before it (`-`) or after it (`+`). */
const sideOf = (diff: string, sign: "-" | "+") =>
  diff
    .trimEnd()
    .split("\n")
    .flatMap((line) => ([sign, " ", undefined].includes(line[0]) ? line.slice(1) : []))
    .join("\n");

test("the tutorial works, and prints what it and the README show", { timeout: 600_000 }, async () => {
  const project = await openProject({
    env: { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token, PULUMI_SKIP_CONFIRMATIONS: "true" },
    path: [await programHost("yaml"), await buildExecutables()],
  });
  onTestFinished(project.stop);
  const outputs: string[] = [];

  for (const [, file = "", language, code] of blocks) {
    const path = join(project.directory, file);
    if (language === "sh") {
      const running = project.exec("sh", "-ec", `exec 2>&1\n${code}`);
      const output = await (code.includes("# fails") ? failureOf(running) : running);
      if (code.includes("# fails")) expect(output, code).toContain("exited with");
      // A failure quotes its commands, one of which sets the password.
      outputs.push(output.replace(code, ""));
    } else if (language === "text") {
      expectShown(outputs.at(-1), code);
    } else if (language === "diff") {
      const before = readFileSync(path, "utf8");
      expect(before).toContain(sideOf(code, "-"));
      writeFileSync(path, before.split(sideOf(code, "-")).join(sideOf(code, "+")));
    } else {
      writeFileSync(path, code);
    }
  }

  expect(outputs.join("\n")).not.toContain("open-sesame");
  expect(await nomad.api("GET", "/v1/job/shop")).toMatchObject({ Stop: true });
  const inReadme = codeIn("text").filter(({ name }) => name.startsWith("README"));
  expect(inReadme).not.toEqual([]);
  for (const { code } of inReadme) expectShown(outputs.join("\n"), code);
});
