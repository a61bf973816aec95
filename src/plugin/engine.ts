import { Channel } from "./protocol/grpc.ts";
import { logRequest } from "./protocol/methods.ts";

export type Severity = "status" | "info" | "warning";

const [INFO, WARNING] = [1, 2];
const LOG_DEADLINE_MILLISECONDS = 5000;

/** The way back to the Pulumi engine, which shows a provider's messages. */
export class Engine {
  readonly address: string;
  readonly #channel: Channel;

  constructor(address: string) {
    this.address = address;
    this.#channel = new Channel(address);
  }

  /** Never fails: a lost message must not fail the work that it is about. */
  async log(severity: Severity, urn: string, message: string): Promise<void> {
    const request = {
      severity: severity === "warning" ? WARNING : INFO,
      ephemeral: severity === "status",
      urn,
      message,
    };
    try {
      await this.#channel.send("/pulumirpc.Engine/Log", logRequest.encode(request), LOG_DEADLINE_MILLISECONDS);
    } catch {
      // The address is not one.
    }
  }

  close(): void {
    this.#channel.close();
  }
}
