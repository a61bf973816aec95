/** The version of each tool. `node.sh` reads the line for Node.js, and a test keeps the Go modules in step. */
export const versions = {
  node: "24",
  pulumi: "3.277.0",
  // This is the newest release that is packaged apart from the CLI.
  "pulumi-language-python": "3.125.0",
  // This is the newest release that Go 1.26.8 builds.
  "pulumi-language-yaml": "1.36.0",
  "pulumi-language-java": "1.30.0",
  // The tests install with npm 12, which refuses more than the npm that comes with Node.js.
  npm: "12.2.3",
  nomad: "1.11.3",
  consul: "1.14.11",
  bun: "1.5.0",
  // OpenTofu serves the test of a move from Terraform. The provider is the benchmark's peer too.
  tofu: "1.11.5",
  "terraform-provider-consul": "2.23.0",
  actionlint: "1.7.12",
} as const;

/** The releases that will do in place of the pinned one when they are on PATH: from the first, up to the second. */
export const fitVersions: Partial<Record<keyof typeof versions, [from: string, below: string]>> = {
  // This is the first release with the provider protocol's List.
  pulumi: ["3.233.0", "4.0.0"],
  // This is the first release with dynamic host volumes.
  nomad: ["1.10.0", "3.0.0"],
  consul: ["1.14.0", "3.0.0"],
};

/** The old servers that some tests run against. Both come from conda-forge in seconds. */
export const oldVersions = { nomad: "1.7.7", consul: "1.7.3" } as const;

/** Pulumi's Python package, for the tests that run Python programs. */
export const pulumiPythonVersion = "3.272.0";

/** The Python packages that make a release's wheels. */
export const wheelTools = ["setuptools==84.2.1", "wheel==0.48.0"];
