import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { forgetClusterVariables } from "./scripts/environment.ts";
import { dist } from "./scripts/paths.ts";
import { ifFull } from "./test/support/full.ts";

// The workers inherit this process's environment.
forgetClusterVariables();

const project = (name: string, include: string[], env = {}) => ({
  extends: true as const,
  test: { name, include, env },
});

/** What a bundler or another runtime could break: the protocol, TLS, WebAssembly, and code that is loaded on use. */
const sensitiveToTheBuild = [
  "test/{nomad,consul}/lifecycle.test.ts",
  "test/http/{tls,settings,client,transport}.test.ts",
  "test/nomad/{client/runner,packs/source}.test.ts",
  "test/plugin/process.test.ts",
  "test/nomad/jobs/inputs.test.ts",
  "test/consul/acl/{login,pgp}.test.ts",
  "test/switching/terraform.test.ts",
];

// Every test of the Pulumi CLI uses the Node.js build already.
const builds = [...ifFull("bin"), "standalone"].map((build) =>
  project(build, sensitiveToTheBuild, { STEPPE_BIN: join(dist, build) }),
);

export default defineConfig({
  test: {
    // `./dev test` asks for the builds once it has made them, so that a run of one file builds nothing.
    projects: [project("all", ["test/**/*.test.ts"]), ...(process.env.STEPPE_TEST_BUILDS ? builds : [])],
    // Tests mostly wait for agents, so there are more workers than a small machine has cores.
    maxWorkers: 4,
    // Deadlines only catch a hang. They are far above what a loaded machine needs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
