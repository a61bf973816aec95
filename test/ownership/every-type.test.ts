/** The ownership rules, for every type whose create can meet an object that exists. */
import { describe, expect, test } from "vitest";
import { Provider, type Saved, settingsFor } from "../support/driver.ts";
import { resourceOf } from "../switching/bridged.ts";
import { useRealSuites, useStandInSuites } from "../switching/suites.ts";

const real = await useRealSuites();
const suites = [...(await useStandInSuites(real)), ...real.suites];

/** Nothing names one of these but the ID that the server picks, unless the program gives more than its scenario does. */
const NAMELESS = ["AclToken"];
/** Settings that always exist, and objects that the server tells apart only by the ID that it picks. */
const NEVER_REFUSED = ["AutopilotConfig", "CertificateAuthority", "License", "SchedulerConfig", "AclBindingRule"];
/** Their servers keep no create index, or keep the object: a job is only stopped, and has tests of its own. */
const WITHOUT_INDEX = /Attachment$|^(AgentService|Job|Pack)$/;

describe.each(suites)("$title", ({ name, agent, members }) => {
  test.each(members)("$file is refused, adopted, spared and told from its namesake", async ({ prepare }) => {
    const { type, rows } = await prepare();
    const definition = resourceOf(name, type);
    expect("adopt" in definition.inputs, "whether it has adopt").toBe(!NEVER_REFUSED.includes(type));
    if (NEVER_REFUSED.includes(type) || NAMELESS.includes(type)) return;
    // A key that will never be deleted is in nobody's way.
    const inputs = type === "Keys" ? { keys: [{ path: "owned", value: "1", delete: true }] } : rows[0].inputs;
    await using first = await Provider.start(name, settingsFor(name, agent));
    await using second = await Provider.start(name, settingsFor(name, agent), { beside: first });
    const newRun = () => Promise.all([first.configure(), second.configure()]);
    const original = await first.create(type, inputs, "original");

    // The same program, as another stack.
    await newRun();
    const copy = second.resource(type, "original", "other");
    await copy.preview(inputs);
    // A peering token works once, so its holder is the one who made the peering.
    if (type !== "Peering") {
      expect(copy.logged("warning")).toMatch(/already has.*aliases.*deleteBeforeReplace.*adopt.*pulumi import/s);
      const { message } = await copy.up(inputs).then(
        () => new Error("it was not refused"),
        (error) => error,
      );
      expect(copy.saved).toBeUndefined();
      await second.import(type, /with the ID (.*)$/.exec(message)?.[1] ?? message);
    }

    // A rename with adopt, onto another provider, in a run that fails before its deletes. Then it is reverted.
    await newRun();
    const renamed = await second.create(type, {
      ...inputs,
      ...(definition.inputs.secrets && { secrets: {} }),
      adopt: true,
    });
    await newRun();
    await original.up(inputs);
    await renamed.destroy();
    expect(await original.refresh()).not.toBe("gone");

    // The object is deleted and made again by others.
    await newRun();
    const stale = original.saved as Saved;
    await original.destroy();
    if (type === "Peering") return;
    await newRun();
    await copy.up(inputs);
    await newRun();
    // The stand-ins keep no create index either.
    if (WITHOUT_INDEX.test(type) || !real.suites.some((suite) => suite.agent === agent)) return await copy.destroy();
    if (copy.id === stale.id) {
      await expect(original.delete(stale)).rejects.toThrow("deleted and made again");
      original.saved = stale;
      await original.refresh();
      expect(original.logged("warning")).toContain("made again");
    } else {
      // An object with a UUID is simply gone.
      await original.delete(stale);
    }
    expect(await copy.refresh()).toEqual([]);
    await (original.saved ? original : copy).destroy();
    if (copy.saved) expect(await copy.refresh()).toBe("gone");
  });
});
