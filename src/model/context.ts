import type { Change } from "./diff.ts";
import type { Ownership } from "./ownership.ts";
import type { Path } from "./path.ts";

export interface Log {
  /** A temporary line beside the resource. Repeats are dropped. */
  status(message: string): void;
  info(message: string): void;
  warn(message: string): void;
}

/** One call from the engine. */
export interface Operation {
  /** Aborts on a timeout or a cancellation; its reason is an error that says which. */
  signal: AbortSignal;
  /** Masks every known secret. */
  log: Log;
  isPreview: boolean;
  /** Masks a value in logs and errors. Outputs that quote it become secret too, unless it may be a common word. */
  hide(secret: string, options?: { mayBeCommon: true }): void;
}

export interface Context<Client> extends Operation {
  client: Client;
  /** Whether the program marked a secret at, above or inside this input path. */
  isSecret(...path: Path): boolean;
  /** The text with every known secret masked. */
  mask(text: string): string;
}

export type ReadOnce = <T>(key: string, read: () => Promise<T>) => Promise<T>;

export interface ResourceContext<Client, Inputs> extends Context<Client> {
  urn: string;
  /** The inputs that the program gave last time. There are none on create, import and `get`. */
  declared: Partial<Inputs> | undefined;
  /** Whether the read is an import or a `get`, which has no state to start from. */
  isImport: boolean;
  /** Whether the cluster has answered. It may not exist yet in a preview. */
  isReachable: boolean;
  /** The paths under `ignoreChanges`. The inputs already hold the recorded values there. */
  ignored: Path[];
  /** Starts the default timeout again, longer by this much. A timeout that the program chose is left to run. */
  restartTimeout(extraSeconds: number): void;
  ownership: Ownership;
  /**
   * Reads an object that holds many resources. In a refresh, all calls with the same key share one answer until the run
   * writes anything, so they must not change it. Outside a refresh, each call reads again.
   */
  readOnce: ReadOnce;
  /** Whether the last create or update failed after a `checkpoint`. */
  isUnfinished: boolean;
}

export interface WriteContext<Client, Inputs, Live> extends ResourceContext<Client, Inputs> {
  /** The inputs without the recorded values that stand in for what the program leaves to the server. */
  given: Inputs;
  /** Says that the object now exists in this state. If the handler then fails, the state is saved for a resume. */
  checkpoint(live: Live): void;
  /** Finds the object that a create has made, if the server's reply was lost. */
  lookUp(): Promise<Live | undefined>;
}

export interface Comparing {
  /** What differs, field by field. */
  changes: Change[];
  /** Whether the inputs come from the state, and not from a program. */
  isRefresh?: boolean;
}
