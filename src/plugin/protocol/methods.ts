/** The used parts of Pulumi's `provider.proto` and `engine.proto`. The tests call them through Pulumi's own stubs. */
import { bool, bytes, double, integer, type Message, message, repeated, string } from "./message.ts";
import { struct } from "./struct.ts";

const empty = message({});
const strings = repeated(string);
/** A failure also has a `property`, but with it Pulumi 3.277 prints that input's whole value. */
const failures = repeated(message({ reason: [2, string] }));

const check = [
  message({
    urn: [1, string],
    oldInputs: [2, struct],
    news: [3, struct],
    seed: [5, bytes],
    type: [7, string],
    autonaming: [8, message({ name: [1, string], mode: [2, integer] })],
    oldOutputs: [9, struct],
  }),
  message({ inputs: [1, struct], failures: [2, failures] }),
] as const;

const diff = [
  message({
    id: [1, string],
    urn: [2, string],
    oldOutputs: [3, struct],
    news: [4, struct],
    ignoreChanges: [5, strings],
    oldInputs: [6, struct],
    type: [8, string],
  }),
  message({
    replaces: [1, strings],
    deleteFirst: [3, bool],
    changes: [4, integer],
    diffs: [5, strings],
    detailedDiff: [6, repeated(message({ path: [1, string], diff: [2, message({ kind: [1, integer] })] }))],
    hasDetailedDiff: [7, bool],
  }),
] as const;

const existing = { id: [1, string], urn: [2, string], oldOutputs: [3, struct] } as const;

/** Each method of `pulumirpc.ResourceProvider`, with its request and its response. */
export const providerMethods = {
  Handshake: [
    message({ engineAddress: [1, string] }),
    message({ acceptSecrets: [1, bool], acceptResources: [2, bool], supportsAutonaming: [4, bool] }),
  ],
  Attach: [message({ engineAddress: [1, string] }), empty],
  Cancel: [empty, empty],
  GetPluginInfo: [empty, message({ version: [1, string] })],
  GetSchema: [empty, message({ schema: [1, string] })],
  GetMappings: [message({ key: [1, string] }), message({ providers: [1, strings] })],
  GetMapping: [
    message({ key: [1, string], provider: [2, string] }),
    message({ provider: [1, string], data: [2, string] }),
  ],
  CheckConfig: check,
  DiffConfig: diff,
  Configure: [
    message({ args: [2, struct], id: [7, string] }),
    message({
      acceptSecrets: [1, bool],
      supportsPreview: [2, bool],
      acceptResources: [3, bool],
      supportsAutonaming: [5, bool],
    }),
  ],
  Check: check,
  Diff: diff,
  Create: [
    message({ urn: [1, string], news: [2, struct], timeout: [3, double], isPreview: [4, bool], type: [6, string] }),
    message({ id: [1, string], outputs: [2, struct] }),
  ],
  Update: [
    message({
      ...existing,
      news: [4, struct],
      timeout: [5, double],
      ignoreChanges: [6, strings],
      isPreview: [7, bool],
      oldInputs: [8, struct],
      type: [10, string],
    }),
    message({ outputs: [1, struct] }),
  ],
  Read: [
    message({ ...existing, oldInputs: [4, struct], type: [6, string], timeout: [10, double] }),
    message({ id: [1, string], outputs: [2, struct], inputs: [3, struct] }),
  ],
  Delete: [message({ ...existing, timeout: [4, double], oldInputs: [5, struct], type: [7, string] }), empty],
  Invoke: [
    message({ token: [1, string], args: [2, struct], isPreview: [7, bool] }),
    message({ result: [1, struct], failures: [2, failures] }),
  ],
  Call: [message({ token: [1, string] }), message({ result: [1, struct] })],
  List: [
    message({
      token: [1, string],
      query: [2, struct],
      limit: [3, integer],
      pageSize: [4, integer],
      after: [5, string],
    }),
    message({
      computed: [1, empty],
      result: [2, message({ id: [1, string], name: [2, string] })],
      continuation: [3, message({ after: [1, string] })],
    }),
  ],
} as const;

export type Method = keyof typeof providerMethods;
type Part<M extends Method, Side extends 0 | 1> =
  (typeof providerMethods)[M][Side] extends Message<infer T> ? T : never;
export type Request<M extends Method> = Part<M, 0> & object;
export type Response<M extends Method> = Partial<Part<M, 1>>;

/** The same table, typed so that a method that is only a type parameter still gives its own messages. */
export const codecs: {
  [M in Method]: readonly [{ decode(data: Uint8Array): Request<M> }, { encode(value: Response<M>): Buffer }];
} = providerMethods;

export const logRequest = message({
  severity: [1, integer],
  message: [2, string],
  urn: [3, string],
  ephemeral: [5, bool],
});

/** `ErrorResourceInitFailed`. */
export const partialState = message({ id: [1, string], outputs: [2, struct], reasons: [3, strings] });

/** `google.rpc.Status`, with a partial state as its one detail. */
export const partialFailure = message({
  code: [1, integer],
  message: [2, string],
  detail: [3, message({ type: [1, string], value: [2, partialState] })],
});
