import { packageSchema, terraformConfigToken } from "../model/schema.ts";
import { isZero, UNKNOWN } from "../model/value.ts";
import { checkConfig, configure, diffConfig } from "./config.ts";
import { Engine } from "./engine.ts";
import { invoke, list } from "./invoke.ts";
import type { Method, Request, Response } from "./protocol/methods.ts";
import { interpretString } from "./protocol/values.ts";
import { checkResource } from "./resource/check.ts";
import { deleteResource } from "./resource/delete.ts";
import { diffResource } from "./resource/diff.ts";
import { readResource } from "./resource/read.ts";
import { writeResource } from "./resource/write.ts";
import { diffResponse, listResponses, withFailures } from "./responses.ts";
import { withAdviceOnSavedSettings } from "./saved-settings.ts";
import type { Session, Task } from "./session.ts";

type Incoming<M extends Method> = Request<M> & Pick<Task, "abandoned">;
export type UnaryMethod = Exclude<Method, "List">;
export type UnaryService<Methods extends UnaryMethod = UnaryMethod> = {
  [M in Methods]: (request: Incoming<M>) => Response<M> | Promise<Response<M>>;
};
export type Service = UnaryService & { List(request: Incoming<"List">): Promise<Response<"List">[]> };

const CAPABILITIES = { acceptSecrets: true, acceptResources: true, supportsPreview: true, supportsAutonaming: true };
/** A new provider has no ID in a preview. This stands in for it, since the engine refuses an import with an unknown output. */
const UNSAVED = "unsaved";
const NAMING_MODES = ["propose", "enforce", "disable"] as const;

/** The handlers of the engine's calls. */
export function providerService(session: Session): Service {
  const { pkg } = session;
  const useEngine = ({ engineAddress }: { engineAddress: string }) => {
    if (!engineAddress) return;
    session.engine?.close();
    session.engine = new Engine(engineAddress);
  };
  // The engine checks the settings of a program, and not those that it takes from the state.
  let hasCheckedConfig = false;
  let savedSettings: string[] = [];
  const explain = (error: unknown) => Promise.reject(withAdviceOnSavedSettings(savedSettings, error));
  return {
    Handshake(request) {
      useEngine(request);
      return CAPABILITIES;
    },
    Attach(request) {
      useEngine(request);
      return {};
    },
    // The engine also sends this at the end of every run.
    async Cancel() {
      session.cancel();
      await session.disconnect();
      return {};
    },
    GetPluginInfo: () => ({ version: pkg.version }),
    GetSchema: () => ({ schema: JSON.stringify(packageSchema(pkg)) }),

    async CheckConfig({ urn, news }) {
      hasCheckedConfig = true;
      return withFailures(await checkConfig(session, urn, news));
    },
    DiffConfig: ({ oldInputs, oldOutputs, news }) =>
      diffResponse({ changes: diffConfig(session, isZero(oldInputs) ? oldOutputs : oldInputs, news) }),
    async Configure({ args, id }) {
      const hasProgram = hasCheckedConfig;
      savedSettings = hasCheckedConfig ? [] : Object.keys(args).filter((key) => Object.hasOwn(pkg.settings, key));
      hasCheckedConfig = false;
      const providerId = id && interpretString(id) === UNKNOWN ? UNSAVED : id;
      await configure(session, args, { providerId, hasProgram });
      return CAPABILITIES;
    },

    async Check({ seed, autonaming, ...request }) {
      const proposal = autonaming && { mode: NAMING_MODES[autonaming.mode ?? 0], name: autonaming.name };
      return withFailures(await checkResource(session, request, { seed, proposal }));
    },
    Diff: async (request) => diffResponse(await diffResource(session, request)),
    Create: (request) => writeResource(session, request),
    Update: (request) => writeResource(session, request),
    Read: async (request) => (await readResource(session, request).catch(explain)) ?? {},
    Delete: (request) => deleteResource(session, request).then(() => ({}), explain),
    List: async (request) => listResponses(await list(session, request), request),
    Invoke: async (request) => withFailures(await invoke(session, request)),

    async Call({ token }) {
      if (token !== terraformConfigToken(pkg)) throw new Error(`Steppe has no method ${token}.`);
      const { terraformConfig } = await import("./terraform/config.ts");
      return { result: terraformConfig(session) };
    },
    GetMappings: ({ key }) => ({ providers: isTerraform(key) ? [pkg.name] : [] }),
    async GetMapping({ key, provider }) {
      if (!isTerraform(key) || ![pkg.name, ""].includes(provider)) return {};
      const { terraformMapping } = await import("./terraform/mapping.ts");
      return { provider: pkg.name, data: JSON.stringify(terraformMapping(pkg)) };
    },
  };
}

const isTerraform = (key: string) => key === "terraform" || key === "tf";
