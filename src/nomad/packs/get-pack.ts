import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { packFields, renderInputs } from "./fields.ts";

export const getPack = defineFunction({
  name: "getPack",
  description: "Renders a Nomad Pack, and registers nothing. It asks Nomad only if a template does.",
  addition: true,
  example: { source: "./packs/redis", vars: { app_count: 2 } },
  inputs: renderInputs,
  outputs: {
    jobspecs: f.stringMap("Each job template's path and its text, unless that is empty.").derivedFrom("vars"),
    ...packFields,
  },

  async call(inputs, context) {
    const { openPack } = await import("./open.ts");
    const { renderer, location } = await openPack(inputs, context);
    const jobspecs: Record<string, string> = {};
    for (const template of renderer.templates) {
      const { text, isSecret, isRandom, time } = await renderer.render(template);
      if (text.trim() === "") continue;
      jobspecs[template] = text;
      if (isSecret) context.hide(text);
      if (isRandom || time)
        context.log.warn(
          `${template} differs on each call, since it uses random or time functions. A Pack resource keeps their values.`,
        );
    }
    const outputs = await renderer.renderOutputs(context.log.warn);
    if (outputs.isSecret) context.hide(outputs.text);
    const { name, version } = renderer.pack.metadata.pack;
    return { id: name, jobspecs, outputs: outputs.text, name, version, commit: location.commit ?? "" };
  },
});
