/** The version of each tool. `node.sh` reads the line for Node.js, and a test keeps the Go modules in step. */
export const versions = {
  node: "24",
  pulumi: "3.277.0",
  // The newest that is packaged apart from the CLI.
  "pulumi-language-python": "3.125.0",
  nomad: "1.11.3",
  consul: "1.14.11",
  bun: "1.5.0",
  actionlint: "1.7.12",
} as const;

/** The old servers that some tests run against. Both come from conda-forge in seconds. */
export const oldVersions = { nomad: "1.7.7", consul: "1.7.3" } as const;

/** Pulumi's Python package, for the tests that run Python programs. */
export const pulumiPythonVersion = "3.272.0";
