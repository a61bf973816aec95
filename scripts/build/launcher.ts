/**
 * The executable that loads a bundle. It is a file of its own because V8's compile cache covers only what is loaded
 * after it is turned on. The cache is code, so it goes in the user's own directory and not in the shared /tmp.
 * Pulumi may end a plugin with a kill, so the cache is saved without waiting for the exit.
 *
 * V8 reserves 10 GB of addresses for the HCL grammar's WebAssembly, unless a flag that works only at the start says
 * otherwise. So under `ulimit -v`, the launcher starts over with that flag.
 */
export const launcher = (name: string, executables: string[]) => `#!/usr/bin/env node
if (parseInt(process.versions.node) < 22) {
  console.error("${name} needs Node.js 22 or later, and " + process.execPath + " is " + process.version + ".");
  process.exit(1);
}
const flag = "--disable-wasm-trap-handler";
const { existsSync, readFileSync } = require("node:fs");
const limits = existsSync("/proc/self/limits") ? readFileSync("/proc/self/limits", "latin1") : "";
if (/^Max address space +[0-9]/m.test(limits) && !process.execArgv.includes(flag)) {
  process.execve?.(process.execPath, [process.execPath, flag, ...process.execArgv, __filename, ...process.argv.slice(2)], process.env);
}
const { enableCompileCache, flushCompileCache } = require("node:module");
const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
const cache = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && HOME + "/.cache");
if (cache) enableCompileCache?.(cache + "/steppe/compiled");
${dispatch(JSON.stringify(name), executables, ".")}
setTimeout(() => flushCompileCache?.(), 200).unref();
`;

/**
 * The entry of the standalone build, which is one file and does what the name that it was started by says. The build
 * holds Bun's JIT back while the modules load, since that code runs once.
 */
export const standaloneEntry = (executables: string[], bin: string) =>
  `${dispatch('require("node:path").basename(process.argv0, ".exe")', executables, bin)}\nBun.unsafe.setJITPolicy(1);`;

/**
 * Code that loads the bundle that the expression `name` stands for. A wheel cannot hold links, and PATH may hold
 * only `steppe`, so `steppe pulumi-resource-nomad …` starts that plugin too.
 */
const dispatch = (name: string, executables: string[], bin: string) => `const bundles = new Map([
${executables.map((each) => `  ["${each}", () => require("${bin}/${each}.cjs")],\n`).join("")}]);
const name = bundles.has(process.argv[2]) ? process.argv.splice(2, 1)[0] : ${name};
(bundles.get(name) ?? bundles.get("steppe"))();`;

/** On Windows, Pulumi looks for an .exe and then a .cmd. */
export const windowsLauncher = (name: string) => `@node "%~dp0${name}" %*\r\n`;
