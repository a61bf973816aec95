import { currentHost } from "../cli/host.ts";
import { run } from "../cli/program.ts";

// A reader such as `head` may close the pipe before everything is written.
process.stdout.on("error", () => process.exit());

void run(process.argv.slice(2), currentHost()).then((code) => {
  process.exitCode = code;
});
