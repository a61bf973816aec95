/** How `steppe import` treats a type, where that is not simply to take every object that it lists. */
export interface ImportRules<State> {
  /** It is never chosen, since its objects belong to this: another type, or words such as "the agent". */
  partOf?: string;
  /** It covers the same objects as these types, and takes their place only when the user asks for it. */
  insteadOf?: string[];
  /** It also takes what this type lists, unless the user asks for that one. */
  alsoTakes?: string;
  /** The type that takes an object which this one cannot express in full. */
  fallback?: string;
  /** It gets an object before any other type that could own it. */
  goesFirst?: true;
  /** Whether the object is as every cluster starts with it, and so not worth managing. */
  isBuiltIn?(state: State): boolean;
  /** What the user should know before the stack manages this object. */
  warning?(state: State): string | false | undefined;
}
