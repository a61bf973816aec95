/** The server could not be asked, so the failure says nothing about the request or the object. */
export class Unreachable extends Error {}

/** The server, or something in front of it, answered with a failure. */
export class Refusal extends Error {
  readonly status: number;
  /** The whole body. It may hold secrets, so show `message` instead. */
  readonly text: string;

  constructor(message: string, status: number, text: string) {
    super(message);
    this.status = status;
    this.text = text;
  }
}

/** The user interrupted the run, or the engine is ending it. */
export class Cancelled extends Error {}

/** The first error of a type in a chain of causes. */
export function causeOfType<E>(type: abstract new (...args: never[]) => E, error: unknown): E | undefined {
  if (error instanceof type) return error;
  return error instanceof Error ? causeOfType(type, error.cause) : undefined;
}

/** The message of whatever was thrown. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
