import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "task",
  groups: [
    {
      name: "web",
      tasks: [
        {
          name: "main",
          driver: "docker",
          user: "www",
          leader: true,
          kind: "custom",
          killSignal: "SIGINT",
          killTimeout: "7s",
          shutdownDelay: "2s",
          env: { LOG: "debug", EMPTY: "" },
          meta: { role: "web" },
          config: {
            image: "shop:1",
            args: ["-p", 80],
            init: false,
            labels: { team: "retail" },
            logging: { type: "syslog", config: { tag: "shop" } },
            mount: [{ target: "/a", volume_options: { labels: { kept: "yes" } } }, { target: "/b" }],
          },
          logs: { maxFiles: 3, maxFileSize: 4, disabled: true },
          actions: [{ name: "flush", command: "/bin/flush", args: ["-all"] }],
        },
        { name: "init", driver: "exec", lifecycle: { hook: "prestart", sidecar: true } },
      ],
    },
  ],
};
