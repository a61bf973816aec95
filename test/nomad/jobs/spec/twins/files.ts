import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "files",
  groups: [
    {
      name: "web",
      tasks: [
        {
          name: "main",
          driver: "docker",
          artifacts: [
            { source: "https://example.com/a.zip" },
            {
              source: "https://example.com/b",
              destination: "local/",
              mode: "file",
              insecure: true,
              chown: true,
              options: { archive: "false" },
              headers: { Accept: "*/*" },
            },
          ],
          templates: [
            {
              data: "A=[[ .a ]]\n",
              destination: "local/env",
              changeMode: "signal",
              changeSignal: "SIGUSR1",
              splay: "0s",
              perms: "600",
              uid: 0,
              gid: 0,
              leftDelimiter: "[[",
              rightDelimiter: "]]",
              errorOnMissingKey: true,
              wait: { min: "0s", max: "4s" },
            },
            {
              source: "local/b",
              destination: "local/c",
              changeMode: "script",
              changeScript: { command: "/bin/reload", args: ["now"], timeout: "9s", failOnError: true },
            },
            { data: "d", destination: "local/d", changeMode: "script", changeScript: { command: "/bin/reload" } },
            { data: "e", destination: "local/e", env: true, once: true },
          ],
        },
      ],
    },
  ],
};
