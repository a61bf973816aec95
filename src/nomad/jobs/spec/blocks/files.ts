/** Files that are put into a task's directory before it starts. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { exactDuration } from "../kinds.ts";

export const artifact = block(
  "Artifact",
  "Something to download, and to unpack if it is an archive.",
  {
    source: f.string("Its address: HTTP, Git, Mercurial, S3 or GCS.").required().api("GetterSource"),
    destination: f
      .string("Where it goes in the task's directory; `local/` if left out.")
      .keepsZero()
      .api("RelativeDest"),
    mode: f.enumeration("What `destination` is.", ["any", "file", "dir"]).assumed("any").api("GetterMode"),
    options: f.stringMap("Options for the download, such as `checksum`.").api("GetterOptions"),
    headers: f.stringMap("HTTP headers to send.").api("GetterHeaders"),
    insecure: f.boolean("Accept any TLS certificate.").api("GetterInsecure").since("1.8"),
    chown: f.boolean("Give the files to the task's user.").since("1.9.1"),
  },
  {
    // A single file has another default, which ends in its name.
    read: (object) =>
      object.RelativeDest === "local/" && object.GetterMode !== "file" ? { ...object, RelativeDest: null } : object,
  },
);

const changeScript = block("ChangeScript", "A command that runs in the task when a template changes.", {
  command: f.string("The program to run.").required(),
  args: f.stringList("Its arguments."),
  timeout: exactDuration("How long it may take.").assumed("5s"),
  failOnError: f.boolean("Kill the task if the command fails."),
  runOnFirstRender: f.boolean("Also run it when the task has started, for the first rendering.").since("2.0.5"),
});

const wait = block("Wait", "How long a template waits for its data to settle.", {
  min: exactDuration("How long the data must stay the same."),
  max: exactDuration("The longest wait, however often it changes."),
});

export const template = block(
  "Template",
  "A file that is rendered from a template, and kept up to date.",
  {
    data: f.string("The template's text.").api("EmbeddedTmpl"),
    source: f.string("The path of a template on the node, instead of `data`.").api("SourcePath"),
    destination: f.string("Where the result goes in the task's directory.").required().api("DestPath"),
    env: f.boolean("Read the result as `KEY=value` lines into the task's environment.").api("Envvars"),
    changeMode: f
      .enumeration("What happens to the task when the result changes.", ["noop", "restart", "signal", "script"])
      .assumed("restart"),
    changeSignal: f.string("The signal for the mode `signal`."),
    changeScript,
    once: f.boolean("Render it once, and ignore later changes of its data.").since("1.10.2"),
    splay: exactDuration("The longest random pause before `changeMode` acts.").assumed("5s"),
    perms: f.string("The file's permissions, in octal.").assumed("0644"),
    uid: f.integer("The user that owns the file.").keepsZero(),
    gid: f.integer("The group that owns the file.").keepsZero(),
    leftDelimiter: f.string("What opens an expression.").assumed("{{").api("LeftDelim"),
    rightDelimiter: f.string("What closes an expression.").assumed("}}").api("RightDelim"),
    errorOnMissingKey: f.boolean("Fail when the template reads a key that a map lacks.").api("ErrMissingKey"),
    wait: wait.keepsZero(),
  },
  { obsolete: ["VaultGrace"] },
);

export const dispatchPayload = block("DispatchPayload", "Hands a task the payload of a dispatch.", {
  file: f.string("The file to write it to, below the task's `local` directory."),
}).keepsZero();
