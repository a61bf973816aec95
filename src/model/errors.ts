/** The server could not be asked, so the failure says nothing about the request or the object. */
export class Unreachable extends Error {}
