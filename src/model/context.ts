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

/** Which objects this run wrote, so that a delete never destroys its successor. */
export interface Ownership {
  /** Records that this resource wrote the object with this identity. */
  claim(identity: string): void;
  /** Records that this create found its object already there, as a forced replacement does. */
  tookOver(): void;
  /** Whether `tookOver` was called, in this run or in the one that created the resource. */
  readonly hasTakenOver: boolean;
  /** Whether this run wrote the object for a resource other than the one that is being deleted. */
  hasSuccessor(identity: string): boolean;
}

export interface Context<Client> extends Operation {
  client: Client;
  /** Whether the program marked a secret at, above or inside this input path. */
  isSecret(...path: Path): boolean;
  /** The text with every known secret masked. */
  mask(text: string): string;
}

export interface ResourceContext<Client, Inputs> extends Context<Client> {
  urn: string;
  /** The inputs that the program gave last time. There are none on create, import and `get`. */
  declared: Partial<Inputs> | undefined;
  /** The paths under `ignoreChanges`. The inputs already hold the recorded values there. */
  ignored: Path[];
  /** Starts the default timeout again, longer by this much. A timeout that the program chose is left to run. */
  restartTimeout(extraSeconds: number): void;
  ownership: Ownership;
}

export interface WriteContext<Client, Inputs, Live> extends ResourceContext<Client, Inputs> {
  /** Says that the object now exists in this state. If the handler then fails, the state is saved for a resume. */
  checkpoint(live: Live): void;
}
