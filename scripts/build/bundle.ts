import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import { root } from "../paths.ts";

export interface Bundle {
  code: string;
  /** The files that went into the bundle, relative to the checkout. */
  inputs: string[];
}

/**
 * Large modules that few runs of a plugin need, by the name of their bundle. Node.js reads and hashes a whole file to
 * load any of it, so each has a file of its own, which the executables share.
 */
export const loadedOnUse: Record<string, string> = {
  "aws-credentials": "@aws-sdk/credential-providers",
  "aws-hash": "@smithy/hash-node",
  "aws-signature": "@smithy/signature-v4",
  openpgp: "openpgp",
  "proto-loader": "@grpc/proto-loader",
  secretlint: "@secretlint/secretlint-rule-preset-recommend",
  wasm: "./src/hcl/wasm.ts",
  yaml: "yaml",
};

/** A module and what it imports as CommonJS, which both Node.js and Bun load fastest. */
export async function bundle(entry: string, url?: string): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node22",
    mainFields: ["module", "main"],
    // Names are kept, so that the stack trace in a bug report can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "none",
    define: {
      "import.meta.url": "__url",
      "import.meta.dirname": "__dirname",
      "import.meta.filename": "__filename",
      STEPPE_DOWNLOAD_URL: JSON.stringify(url) ?? "undefined",
    },
    banner: { js: '"use strict";var __url=require("node:url").pathToFileURL(__filename).href;' },
    plugins: [requireOnUse, embedWasm, dropUnusedFormatter],
    metafile: true,
    write: false,
    logLevel: "error",
  });
  return { code: outputFiles.map(({ text }) => text).join(""), inputs: Object.keys(metafile.inputs) };
}

const requireOnUse: Plugin = {
  name: "require-on-use",
  setup(bundler) {
    for (const [name, module] of Object.entries(loadedOnUse)) {
      const isFile = module.startsWith(".");
      bundler.onResolve({ filter: new RegExp(isFile ? `/${basename(module)}$` : `^${module}$`) }, ({ kind }) =>
        kind === "entry-point" ? undefined : { path: `./${name}.cjs`, external: true },
      );
    }
  },
};

/** jsonc-parser 3.3 builds its formatter's tables when it loads, and does not declare that it has no side effects. */
const dropUnusedFormatter: Plugin = {
  name: "drop-unused-formatter",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/(impl\/)?(edit|format|string-intern)$/ }, ({ path, resolveDir }) =>
      resolveDir.includes("jsonc-parser") ? { path: join(resolveDir, `${path}.js`), sideEffects: false } : undefined,
    );
  },
};

/** The packages that `embedWasm` takes files from. */
export const embeddedPackages = ["web-tree-sitter", "@tree-sitter-grammars/tree-sitter-hcl"];

/** Replaces the module that reads WebAssembly from node_modules with one that holds the same bytes. */
const embedWasm: Plugin = {
  name: "embed-wasm",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]src[\\/]hcl[\\/]wasm\.ts$/ }, async ({ path }) => {
      const readers: Record<string, () => Promise<Uint8Array>> = await import(pathToFileURL(path).href);
      const exports = Object.entries(readers).map(async ([name, read]) => {
        const text = Buffer.from(await read()).toString("base64");
        return `export const ${name} = async () => Buffer.from("${text}", "base64");`;
      });
      return { contents: (await Promise.all(exports)).join("\n") };
    });
  },
};
