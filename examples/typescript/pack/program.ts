import * as nomad from "@pulumi/nomad";
import * as pulumi from "@pulumi/pulumi";

/** A new `greeting` updates the web service, and leaves the pack's other job alone. */
export function program() {
  const config = new pulumi.Config();

  const greeter = new nomad.Pack("greeter", {
    source: config.get("source") ?? "../../packs/greeter",
    vars: {
      greeting: config.get("greeting") ?? "Hello",
      count: 2,
      resources: { cpu: 30 },
      check_schedule: "@yearly",
    },
    waitFor: "healthy",
  });

  return { notes: greeter.outputs, jobs: greeter.jobs.apply((jobs) => jobs.map(({ name }) => name)) };
}
