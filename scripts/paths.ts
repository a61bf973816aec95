import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "..");
export const dist = join(root, "dist");

/** The path of a command that an npm package of ours installs. */
export const npmBin = (name: string) => join(root, "node_modules", ".bin", name);

/** Tools and other slow downloads live outside the checkout, so every clone shares them. */
export const cacheDirectory = () => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "steppe");
