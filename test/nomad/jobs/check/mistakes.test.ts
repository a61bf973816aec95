import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Bag } from "../../../../src/model/value.ts";
import { inClear, Provider, secret, settingsFor, useProvider } from "../../../support/driver.ts";
import { failureOf } from "../../../support/eventually.ts";
import { byHand, useIdleNomad } from "../jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);

/** The group's lines start at line 4, and the task's at line 6 plus the group's. */
const jobspec = ({
  id = "shop",
  group = "",
  task = "",
  config = 'image = "shop:1"',
  driver = "docker",
}) => `job "${id}" {
  group "web" {
    network {
      port "http" {}
    }${group && `\n${group}`}
    task "api" {
      driver = "${driver}"
      config {
        ${config}
      }
      ${task}
    }
  }
}
`;

const template = (text: string, more = "") =>
  `template {\ndestination = "local/file"\ndata = <<EOT\n${text}\nEOT\n${more}\n}`;
const withImage = (lines: string) => `image = "shop:1"\n${lines}`;

/** The errors and warnings of a preview, less what the plan says of a cluster with no nodes. */
async function findings(inputs: Bag, type = "Job") {
  const resource = provider.resource(type);
  const failure = await failureOf(resource.preview(inputs));
  const warnings = resource.logged("warning").split("\n");
  return {
    errors: failure.includes("would not run")
      ? [...failure.matchAll(/^ {2}- (.*)/gm)].map(([, line]) => line)
      : failure
        ? [failure]
        : [],
    warnings: warnings.filter((line) => /^(line|spec|\S+: rendered)/.test(line)),
  };
}

test.each<[Parameters<typeof jobspec>[0], string]>([
  [
    { config: withImage('comand = "a"') },
    'line 10, task "api": the docker driver has no setting "comand"; did you mean command?',
  ],
  [{ config: 'imgae = "a"' }, 'line 9, task "api": the docker driver has no setting "imgae"; did you mean image?'],
  [{ config: "" }, 'line 8, task "api": the docker driver needs the setting "image".'],
  [{ config: withImage('args = "-v"') }, 'line 10, task "api": args must be a list, not a string. Put it in [ and ].'],
  [
    { config: withImage('mount {\n}\nmount {\nvolume_options {\nno_copy = "no"\n}\n}') },
    'line 14, task "api": no_copy must be true or false, not a string.',
  ],
  [
    { config: withImage("mounts = [{\nread_only = true\n}]") },
    'line 11, task "api": mounts has no setting "read_only"; did you mean readonly?',
  ],
  [
    { config: withImage("env {\n}") },
    'line 10, task "api": the docker driver has no setting "env". It belongs to the task, outside config.',
  ],
  [
    { driver: "exec", config: 'command = "a"\nwork_dir = "local"' },
    'line 10, task "api": work_dir must be an absolute path.',
  ],
  [{ driver: "java", config: 'args = ["a"]' }, 'line 8, task "api": the java driver needs a jar path or a class.'],
  [
    { config: withImage('ports = [\n"http",\n"admin"]') },
    `line 12, task "api": the group has no port "admin". Add it to the group's network block, which has these ports: http.`,
  ],
  [
    { config: withImage("port_map {\nhttp = 80\n}") },
    `line 10, task "api": port_map cannot map a port of the group's network. Give the group's port a "to", and write ports = ["http"] instead.`,
  ],
  [
    { config: withImage('args = ["${NOMAD_PORT_htp}"]') },
    'line 10, task "api": the group has no port "htp"; did you mean http?',
  ],
  [
    { task: 'env {\nPORT = "${NOMAD_HOST_PORT_htp}"\n}' },
    'line 12, task "api": the group has no port "htp"; did you mean http?',
  ],
  [
    { group: 'service {\nname = "a"\nport = "htpp"\n}' },
    'line 8, group "web": the group has no port "htpp"; did you mean http?',
  ],
  [
    { config: withImage('args = ["echo ${HOME}"]') },
    `line 10, task "api": Nomad fills in \${HOME} before the container starts, and the task's env lacks it. Set it in env, or write $HOME to leave it to a shell.`,
  ],
  [
    { config: withImage('args = ["%%{http_code}"]') },
    'line 10, task "api": Nomad reads "%{http_code" in config as a directive. To keep it as text, Nomad must get %%{, which HCL writes as %%%{.',
  ],
  [{ task: template("a\n{{ .a }") }, 'line 15, task "api": the template does not parse: unexpected character "}".'],
  [
    { task: template('{{ "a" | toUper }}') },
    `line 14, task "api": a task's template has no function "toUper"; did you mean toUpper?`,
  ],
  [
    { task: template('{{ x }} [[ env "A" | default "b" ]]', 'left_delimiter = "[["\nright_delimiter = "]]"') },
    `line 14, task "api": a task's template has no function "default"; did you mean sprig_default?`,
  ],
  [{ task: template('{{ keyOrDefault "a" }}') }, 'line 14, task "api": keyOrDefault takes 2 arguments, but gets 1.'],
  [
    { task: template("A=é\nB: c", "env = true") },
    'line 15, task "api": each line of a template with env must be NAME=value.',
  ],
  [
    { task: 'template {\ndestination = "a"\ndata = "a\\n{{ if 1 }}"\n}' },
    'line 13, task "api", line 2 of the template: the template does not parse: this if has no end.',
  ],
])("an error: %j", async (parts, error) => {
  const text = jobspec(parts);
  expect(await findings({ jobspec: text })).toEqual({ errors: [error], warnings: [] });
  const asSavedOnWindows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  expect((await findings({ jobspec: asSavedOnWindows })).errors).toEqual([error]);
});

test.each<[Parameters<typeof jobspec>[0], RegExp]>([
  [
    { config: withImage("teleport = true") },
    /^line 10, task "api": the docker driver has no setting "teleport"\. .* newer/,
  ],
  [{ task: template("{{ teleport }}") }, /^line 14, .* no function "teleport"\. .* newer/],
  [
    { config: withImage('args = ["${NOMAD_PORT_htp}"]'), task: template("A=b", "env = true") },
    /no port "htp"; did you mean http/,
  ],
  [{ task: template('{{ env "NOMAD_PORT_admin" }}{{ env "NOMAD_ADDR_admin" }}') }, /^line 14, .* no port "admin"/],
  [{ task: template('{{ with secret "kv/a" }}{{ end }}') }, /reads from Vault, but the task has no vault block/],
])("a warning: %j", async (parts, warning) => {
  expect(await findings({ jobspec: jobspec(parts) })).toEqual({
    errors: [],
    warnings: [expect.stringMatching(warning)],
  });
});

test.each<Parameters<typeof jobspec>[0]>([
  { driver: "podman", config: 'comand = "${ANY}"' },
  { driver: "raw_exec", config: 'command = "${HOME}/a"\nargs = [1, true, "${NOMAD_ADDR_http}", "$$${A:-b}"]' },
  { config: withImage('labels = { "a.b" = 1 }\nulimit {\nnofile = 9\n}\nshm_size = "8"\nports = ["http"]') },
  {
    config: withImage('args = ["${A}", "${B}", "${meta.rack}"]'),
    task: `env {\nA = 1\n}\n${template("B=c", "env = true")}`,
  },
  { task: template('{{ or (env "NOMAD_PORT_admin") "80" }}{{ if false }}{{ env "NOMAD_PORT_htp" }}{{ end }}') },
  { task: template('{{ "a" | sprig_quote }}{{ scratch.Set "a" 1 }}{{/* {{ */}}') },
  { task: template("{{ $labels.job }}", 'left_delimiter = "[["') },
  { group: 'service {\nname = "a"\nport = "8080"\naddress_mode = "alloc"\n}' },
])("a sound job gets no word: %j", async (parts) => {
  expect(await findings({ jobspec: jobspec(parts) })).toEqual({ errors: [], warnings: [] });
});

const broken = { config: withImage('comand = "a"\nteleport = 1'), task: template("{{ .a }") };

test("all findings come at once, and nothing is registered", async () => {
  const inputs = { jobspec: jobspec({ ...broken, id: "refused" }) };
  expect(await findings(inputs)).toMatchObject({ errors: { length: 2 }, warnings: { length: 1 } });
  await expect(provider.create("Job", inputs)).rejects.toThrow(
    /comand[\s\S]*does not parse[\s\S]*set preflight to false/,
  );
  await expect(hand.get("refused")).resolves.toBeUndefined();
});

test("preflight is turned off on the job or the provider, and an unchanged job is not checked", async () => {
  const inputs = { jobspec: jobspec({ ...broken, id: "unchecked" }), purgeOnDestroy: true };
  const job = await provider.create("Job", { ...inputs, preflight: false });
  await job.preview(inputs);
  await job.up(inputs);
  const changed = { ...inputs, jobspec: inputs.jobspec.replace("shop:1", "shop:2") };
  await expect(job.preview(changed)).rejects.toThrow("comand");

  await using lenient = await Provider.start("nomad", { ...settingsFor("nomad", nomad), preflight: false });
  job.provider = lenient;
  await expect(job.up({ ...changed, preflight: true })).rejects.toThrow("comand");
  await job.up(changed);
  expect((await hand.task("unchecked")).Config.image).toBe("shop:2");
});

const specOf = (task: Bag, more: Bag = {}) => ({
  spec: {
    id: "shop",
    ...more,
    groups: [
      { name: "a", tasks: [{ name: "a", exec: { command: "a" } }] },
      { name: "web", tasks: [{ name: "api", ...task }] },
    ],
  },
});

test("a typed job's findings have their paths", async () => {
  const at = "spec.groups[1].tasks[0]";
  const config = { image: "a", logging: { typ: "a" }, mount: [{}, { readonly: 3 }] };
  const templates = [{ destination: "a", data: "a\n{{ end }}" }];
  const placesIn = async (task: Bag) => (await findings(specOf(task))).errors.map((line) => line?.split(": ")[0]);
  expect(await placesIn({ driver: "docker", config, templates })).toEqual([
    `${at}.config.logging.typ`,
    `${at}.config.mount[1].readonly`,
    `${at}.templates[0].data, line 2 of the template`,
  ]);
  const docker = { image: "a", ports: ["http"], mounts: [{ source: "${NOMAD_PORT_a}" }], workDir: "${DIR}" };
  expect((await placesIn({ docker })).sort()).toEqual([
    `${at}.docker.mounts[0].source`,
    `${at}.docker.ports[0]`,
    `${at}.docker.workDir`,
  ]);
});

test("a job in JSON is read in any letter case, and its findings have their lines", async () => {
  const task = { name: "api", driver: "docker", config: { image: "a", labels: { a: "b" } } };
  const text = JSON.stringify({ job: { id: "shop", taskGroups: [{ name: "web", tasks: [task] }] } }, null, 2);
  expect((await findings({ jobspec: text, json: true })).errors).toEqual([
    'line 13, task "api": labels must be a list of maps. In JSON, put it in [ and ].',
  ]);
});

test("a job is checked although its namespace or its cluster does not exist yet", async () => {
  const task = { driver: "exec", config: { comand: "a" } };
  expect((await findings(specOf(task, { namespace: "later" }))).errors).toEqual([expect.stringContaining("comand")]);
  await using early = await Provider.start("nomad", { address: `unix://${nomad.directory}/later.sock` });
  await expect(early.resource("Job").preview(specOf(task))).rejects.toThrow("comand");
});

test("a generated block's finding has the line of its content", async () => {
  const task =
    'dynamic "template" {\nfor_each = ["a", "b"]\ncontent {\ndestination = template.value\ndata = "{{ end }}"\n}\n}';
  expect((await findings({ jobspec: jobspec({ task }) })).errors).toEqual([
    expect.stringMatching(/^line 15, task "api": /),
  ]);
});

test("no finding shows a secret, or a name that is close to one", async () => {
  const task = template('{{ ${split(":", var.login)[1]} }}');
  const text = `variable "login" {}\nvariable "port" {}\n${jobspec({ task, config: withImage("ports = [var.port]") })}`;
  const found = await findings({
    jobspec: text,
    hcl2: { vars: { login: secret("admin:hunter2"), port: secret("httpx") } },
  });
  expect(found).toMatchObject({
    errors: [expect.stringContaining("no port")],
    warnings: [expect.stringContaining("no function")],
  });
  expect(inClear(found)).not.toMatch(/hunter2|httpx|did you mean/);
});

test("a pack's jobs are all checked before any is registered", async () => {
  const source = mkdtempSync(join(tmpdir(), "steppe-pack-"));
  onTestFinished(() => rmSync(source, { recursive: true }));
  mkdirSync(join(source, "templates"));
  writeFileSync(join(source, "metadata.hcl"), 'app {\n}\npack {\nname = "shop"\nversion = "1.0.0"\n}');
  writeFileSync(join(source, "variables.hcl"), "");
  writeFileSync(join(source, "templates/a.nomad.tpl"), jobspec({ id: "pack-sound" }));
  writeFileSync(
    join(source, "templates/b.nomad.tpl"),
    jobspec({ id: "pack-broken", config: withImage('comand = "a"') }),
  );

  const error = /templates\/b\.nomad\.tpl: the job would not run:\n {2}- rendered line 10, task "api": .*"comand"/;
  const pack = provider.resource("Pack");
  await expect(pack.preview({ source })).rejects.toThrow(error);
  await expect(pack.up({ source })).rejects.toThrow(error);
  await expect(hand.get("pack-sound")).resolves.toBeUndefined();
  await pack.up({ source, preflight: false });
  expect((await hand.get("pack-broken")).ID).toBe("pack-broken");
});
