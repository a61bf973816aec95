import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "..");
export const dist = join(root, "dist");

/** Tools and other slow downloads live outside the checkout, so every clone shares them. */
export const cacheDirectory = () => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "steppe");
