/** The server could not be asked, so the failure says nothing about the request or the object. */
export class Unreachable extends Error {}

/** The user interrupted the run, or the engine is ending it. */
export class Cancelled extends Error {}

/** The words of whatever was thrown. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
