/** Everyday mistakes in a job. Each job has Nomad's default deadlines, and reads a secret variable. */

export interface Parts {
  job?: string;
  group?: string;
  task?: string;
  driver?: string;
  config?: string;
  memory?: number;
}

export interface Mistake extends Parts {
  label: string;
  /** A message names the mistake if it matches. */
  named: RegExp;
  /** For a mistake that shows only at run time: the task event from which Nomad knows, or can know. */
  event?: RegExp;
}

const template = (data: string, more = "") =>
  `template {\ndestination = "local/file"\ndata = ${JSON.stringify(data)}\n${more}\n}`;
const reading = (path: string, item = "password") => `{{ with nomadVar "${path}" }}{{ .${item} }}{{ end }}`;
const shell = (script: string) => `command = "/bin/sh"\nargs = ["-c", ${JSON.stringify(script)}]`;
const docker = (more: string) => ({ driver: "docker", config: `image = "shop:1.4"\n${more}` });
const service = (provider: string, port = "http") =>
  `service {\nprovider = "${provider}"\nname = "shop"\nport = "${port}"\ncheck {\nname = "alive"\ntype = "http"\npath = "/"\ninterval = "2s"\ntimeout = "1s"\n}\n}`;

/** `@ID` stands for the job's ID. */
export const jobspecOf = (id: string, { job = "", group = "", task = "", ...parts }: Parts): string =>
  `job "@ID" {
  ${job}
  group "web" {
    network {
      port "http" {}
    }
    ${group}
    task "run" {
      driver = "${parts.driver ?? "raw_exec"}"
      config {
        ${parts.config ?? shell("exec sleep 900")}
      }
      template {
        destination = "secrets/password"
        data        = ${JSON.stringify(reading("nomad/jobs/@ID"))}
      }
      resources {
        cpu    = 20
        memory = ${parts.memory ?? 16}
      }
      ${task}
    }
  }
}`.replaceAll("@ID", id);

/** `nomad` is the agent's address, where a download finds nothing. */
export const mistakesFor = (nomad: string): Mistake[] => [
  { label: "A misspelt setting: `comand`", ...docker('comand = "serve"'), named: /comand/ },
  { label: "No `image`", driver: "docker", config: 'command = "serve"', named: /"image"/ },
  { label: 'A string for a list: `args = "-v"`', ...docker('args = "-v"'), named: /args.*list/ },
  {
    label: "A misspelt setting in a block: `read_only`",
    ...docker("mount {\nread_only = true\n}"),
    named: /read_only/,
  },
  { label: "`env` inside `config`", ...docker('env {\nA = "b"\n}'), named: /"env"/ },
  { label: "A relative `work_dir`", config: 'command = "/bin/true"\nwork_dir = "local"', named: /work_dir/ },
  { label: "A container's variable in `args`: `${HOME}`", ...docker('args = ["${HOME}"]'), named: /HOME/ },
  {
    label: "A shell's `${PORT:-80}` in `args`",
    config: shell("exec sleep $${PORT:-80}"),
    named: /shell's operators|interpolation/,
  },
  { label: "curl's `%{http_code}` in `args`", config: shell("echo %%{http_code}; sleep 900"), named: /http_code/ },
  { label: "A template that does not parse", task: template("{{ .a }"), named: /unexpected/ },
  { label: "A template with no `end`", task: template('{{ if env "A" }}'), named: /no end|unexpected EOF/ },
  { label: "A misspelt function: `toUper`", task: template('{{ "a" | toUper }}'), named: /toUper/ },
  { label: "Sprig's `default`, without `sprig_`", task: template('{{ env "A" | default "b" }}'), named: /"default"/ },
  { label: "A function with too few arguments", task: template('{{ envOrDefault "A" }}'), named: /envOrDefault/ },
  { label: "Another program's `{{ $labels.job }}`", task: template("{{ $labels.job }}"), named: /\$labels/ },
  {
    label: "YAML in a template with `env`",
    task: template("PORT: 80", "env = true"),
    named: /NAME=value|env template/,
  },
  { label: "A group's service on a port that it lacks", group: service("nomad", "htp"), named: /htp/ },
  { label: "Docker's `ports` with such a port", ...docker('ports = ["htp"]'), named: /htp/ },
  { label: "`${NOMAD_PORT_htp}` in `args`", config: shell("exec sleep ${NOMAD_PORT_htp}"), named: /htp/ },
  { label: "`port_map` for a group's port", ...docker("port_map {\nhttp = 80\n}"), named: /port_map/ },
  { label: "A variable that does not exist", task: template(reading("nomad/jobs/@ID/wbe")), named: /\/wbe/ },
  { label: "An item that the variable lacks", task: template(reading("nomad/jobs/@ID", "pasword")), named: /pasword/ },
  {
    label: "A shared variable, with no policy",
    task: template(reading("shared/db")),
    named: /may not read.*shared\/db/,
  },
  { label: "A Consul key that does not exist", task: template('{{ key "shop/curency" }}'), named: /shop\/curency/ },
  { label: "A misspelt driver: `dokcer`", driver: "dokcer", named: /dokcer/ },
  {
    label: "A host volume that no node has",
    group: 'volume "data" {\ntype = "host"\nsource = "uploads"\n}',
    named: /uploads/,
  },
  { label: "More memory than any node has", memory: 4_000_000, named: /memory/ },
  {
    label: "A constraint that no node meets",
    job: 'constraint {\nattribute = "${attr.kernel.name}"\nvalue = "plan9"\n}',
    named: /plan9/,
  },
  { label: "A misspelt block: `restrat`", group: "restrat {\n}", named: /restrat/ },
  {
    label: "The task exits at its start",
    config: shell("echo no database >&2; exit 7"),
    named: /exit code 7.*no database/i,
    event: /^Terminated/,
  },
  { label: "The task of a service ends with 0", config: shell("true"), named: /exit code:? 0/i, event: /^Terminated/ },
  {
    label: "The task is killed, as for its memory",
    config: shell("kill -9 $$"),
    named: /killed.*memory/,
    event: /^Terminated/,
  },
  {
    label: "The command does not exist",
    config: 'command = "/bin/shop"',
    named: /\/bin\/shop/,
    event: /^Driver Failure/,
  },
  { label: "The image does not exist", ...docker(""), named: /pull.*shop:1\.4/, event: /^Driver Failure/ },
  {
    label: "An artifact that is not there",
    task: `artifact {\nsource = "${nomad}/v1/none"\n}`,
    named: /artifact.*404/is,
    event: /^Failed Artifact/,
  },
  { label: "A Nomad check fails", group: service("nomad"), named: /"alive".*refused/, event: /^Started/ },
  { label: "A Consul check fails", group: service("consul"), named: /"alive".*refused/, event: /^Started/ },
  {
    label: "A computed path leads to no variable",
    task: template('{{ nomadVar (print "nomad/jobs/" (env "NOMAD_JOB_ID") "/web") }}'),
    named: /variable ".*\/web".*not exist/,
    event: /^Template/,
  },
];
