import { defineConfig } from "vitest/config";
import { forgetClusterVariables } from "./scripts/environment.ts";

// The workers inherit this process's environment.
forgetClusterVariables();

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests mostly wait for agents, so there are more workers than a small machine has cores.
    maxWorkers: 3,
    // Deadlines only catch a hang. They are far above what a loaded machine needs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
