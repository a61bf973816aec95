/**
 * The executable that loads a bundle. It is a file of its own because V8's compile cache covers only what is loaded
 * after it is turned on. The cache is code, so it goes in the user's own directory and not in the shared /tmp.
 * Pulumi may end a plugin with a kill, so the cache is saved without waiting for the exit.
 */
export const launcher = (name: string) => `#!/usr/bin/env node
if (parseInt(process.versions.node) < 22) {
  console.error("${name} needs Node.js 22 or later, and " + process.execPath + " is " + process.version + ".");
  process.exit(1);
}
const { enableCompileCache, flushCompileCache } = require("node:module");
const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
const cache = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && HOME + "/.cache");
if (cache) enableCompileCache?.(cache + "/steppe/compiled");
require("./${name}.cjs");
setTimeout(() => flushCompileCache?.(), 200).unref();
`;

/** On Windows, Pulumi looks for an .exe and then a .cmd. */
export const windowsLauncher = (name: string) => `@node "%~dp0${name}" %*\r\n`;
