/** A Nomad client whose real drivers judge a task's `config`, on a machine with no Docker and no QEMU. */
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { merge } from "./agent.ts";
import { type NomadAgent, type NomadOptions, startNomad } from "./nomad.ts";

/** All that the Docker driver asks before it pulls an image. */
const DOCKER_ANSWERS: Record<string, unknown> = {
  "/_ping": "OK",
  "/version": { Version: "27.0.0", ApiVersion: "1.46", Os: "linux" },
  "/info": { ServerVersion: "27.0.0", OSType: "linux", Runtimes: { runc: {} } },
  "/networks": [],
  "/containers/json": [],
};

/** The drivers only ask these programs for their versions. */
const PROGRAMS = {
  "qemu-img": "echo qemu-img version 9.0.0",
  "qemu-system-x86_64": 'test "$1" = --version && echo QEMU emulator version 9.0.0',
  java: `test "$1" = -version && printf 'openjdk version "21"\\nRuntime (build 21)\\nVM (build 21)\\n' >&2`,
};

/** `exec` and `java` need root. A Docker task with a sound `config` gets as far as its pull, which fails. */
export async function startNomadWithDrivers(drivers: string[], options: NomadOptions = {}): Promise<NomadAgent> {
  const directory = await mkdtemp(join(tmpdir(), "steppe-drivers-"));
  for (const [name, script] of Object.entries(PROGRAMS)) {
    await writeFile(join(directory, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const socket = join(directory, "docker.sock");
  const docker = createServer(({ url = "" }, response) => {
    const answer = DOCKER_ANSWERS[url.replace(/^\/v[\d.]+|\?.*/g, "")];
    response.writeHead(answer ? 200 : 404, { "Content-Type": "application/json", "Api-Version": "1.46" });
    response.end(JSON.stringify(answer ?? { message: "no such image: not found" }));
  }).listen(socket);
  await once(docker.unref(), "listening");

  const config = {
    // With the default, `exec` copies the whole system for each task.
    client: { options: { "driver.allowlist": drivers.join() }, chroot_env: { "/etc/passwd": "/etc/passwd" } },
    plugin: [{ docker: { config: { endpoint: `unix://${socket}`, gc: { dangling_containers: { enabled: false } } } } }],
  };
  const env = { PATH: directory + delimiter + process.env.PATH };
  const agent = await startNomad({ ...options, env, config: merge(config, options.config ?? {}) });
  const stop = async () => {
    await agent.stop();
    docker.close().closeAllConnections();
    await rm(directory, { recursive: true, force: true });
  };
  for (let tries = 0; !(await hasDrivers(agent, drivers)); tries++) {
    if (tries === 600) await stop().then(() => Promise.reject(new Error(`Nomad lacks one of ${drivers.join(", ")}`)));
    await sleep(100);
  }
  return { ...agent, stop };
}

async function hasDrivers(agent: NomadAgent, drivers: string[]): Promise<boolean> {
  const [node] = await agent.api<{ Drivers: Record<string, { Healthy: boolean }> }[]>("GET", "/v1/nodes");
  return drivers.every((name) => node?.Drivers[name]?.Healthy);
}
