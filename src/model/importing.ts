import type { Draft } from "./field.ts";

/** An object found on the server: its import ID, and a name for people. */
export interface Listed {
  id: string;
  name: string;
}

/** How `steppe import` treats a type, where that is not simply to take every object that it lists. */
export interface ImportRules<State> {
  /** It is never chosen, since its objects belong to this: another type, or words such as "the agent". */
  partOf?: string;
  /** It covers the same objects as these types, and takes their place only when the user asks for it. */
  insteadOf?: string[];
  /** It also takes what this type lists, unless the user asks for that one. */
  alsoTakes?: string;
  /** A type that can own all of its objects too. That one gets what is left, or all when the user prefers it. */
  generic?: string;
  /** It gets an object before any other type that could own it. */
  goesFirst?: true;
  /** Its objects are the namespaces that the others are in. */
  isNamespace?: true;
  /** It holds keys of the key/value store, and so is listed only under a prefix that the user gives. */
  holdsKeys?: true;
  /** For a type whose listed objects are parts, of which one resource takes many. */
  group?: {
    /** The inputs of a resource that would hold this part alone. */
    inputsOf(part: Listed): Draft<State>;
    join(parts: Listed[]): Listed[];
  };
  /** Whether the object is as every cluster starts with it, and so not worth managing. */
  isUntouched?(state: State): boolean;
  /** Why managing this object could do harm, if it could. It is then left out, and the summary says so. */
  reasonToSkip?(state: State): string | false | undefined;
  /** What the user should know before the stack manages this object. */
  warning?(state: State): string | false | undefined;
}
