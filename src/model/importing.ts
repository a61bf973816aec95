import type { Draft } from "./field.ts";

/** An object found on the server: its import ID, and a name for people. */
export interface Listed {
  id: string;
  name: string;
}

/** How `steppe import` treats a type, where that is not simply to take every object that it lists. */
export interface ImportRules<State> {
  /** The type is never imported, since its objects belong to this: another type, or words such as "the agent". */
  partOf?: string;
  /** The type covers the same objects as these types, and replaces them only when the user asks for it. */
  insteadOf?: string[];
  /** The type also takes the objects that this other type lists, unless the user asks for that one. */
  alsoTakes?: string;
  /** Another type that can own these objects too. It gets those that are left, or all if the user prefers it. */
  generic?: string;
  /** The type gets an object before any other type that could own it. */
  goesFirst?: true;
  /** The type's objects are the namespaces that other objects are in. */
  isNamespace?: true;
  /** The type holds keys of the key/value store, and so is listed only under a prefix that the user gives. */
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
