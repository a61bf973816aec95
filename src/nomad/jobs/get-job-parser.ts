import { diagnosticsIn, JobspecError } from "../../hcl/jobspec/diagnostics.ts";
import { isJsonSyntax } from "../../hcl/text.ts";
import * as f from "../../model/fields.ts";
import { stringifyJson } from "../../model/json.ts";
import { lineCount, located } from "../../model/position.ts";
import { withoutBom } from "../../model/text.ts";
import { defineFunction } from "../define.ts";
import { JobMask } from "./mask/job-mask.ts";
import { namespaceIn, parserOf } from "./read/parser.ts";
import { jobspecProblem } from "./read/problems.ts";

export const getJobParser = defineFunction({
  name: "getJobParser",
  description: "Turns an HCL jobspec into the API's JSON, using the server's parser.",
  example: { hcl: 'job "web" {}', canonicalize: true },
  inputs: {
    hcl: f.string("The jobspec.").required().validate(jobspecProblem),
    canonicalize: f.boolean("Fills in the default of every field that is not set.").default(false),
    variables: f.string("The text of a variable file.").default("").validate(jobspecProblem),
  },
  outputs: { json: f.string("The job as JSON.").derivedFrom("hcl", "variables") },

  async call({ hcl, canonicalize, variables }, { client, mask }) {
    // Errors in the variables carry the jobspec's file name, so only their lines can tell them apart.
    const padding = lineCount(hcl);
    const file = withoutBom(variables);
    const padded = isJsonSyntax(file) ? `{${"\n".repeat(padding)}${file.trim().slice(1)}` : "\n".repeat(padding) + file;
    const result = await parserOf(client, [namespaceIn(hcl)], canonicalize)(hcl, padded);
    if ("job" in result) return { id: result.job.ID, json: stringifyJson(result.job) };

    const jobMask = new JobMask({ hideKnown: mask, jobspecs: [hcl], inputs: variables });
    const problems = diagnosticsIn(result.refusal).map(({ position, message }) => {
      if (!position) return message;
      const line = position.line - padding;
      return line > 0 ? `variables, ${located({ ...position, line }, message)}` : located(position, message);
    });
    throw new JobspecError(problems.map((problem) => jobMask.refusal(problem)));
  },
});
