import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";

// The build replaces this module with one that holds the bytes.
const installed = (file: string): Promise<Uint8Array> => readFile(createRequire(import.meta.url).resolve(file));

export const runtimeWasm = () => installed("web-tree-sitter/web-tree-sitter.wasm");
export const grammarWasm = () => installed("@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm");
