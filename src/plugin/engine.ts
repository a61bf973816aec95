import { Channel } from "./protocol/grpc.ts";
import { logRequest } from "./protocol/methods.ts";

export type Severity = "status" | "info" | "warning";

const [INFO, WARNING] = [1, 2];
const DEADLINE_MILLISECONDS = 5000;

/** The connection back to the Pulumi engine, which shows a provider's messages. */
export class Engine {
  readonly address: string;
  readonly #channel: Channel;

  constructor(address: string) {
    this.address = address;
    this.#channel = new Channel(address);
  }

  /** Logging never fails, because a lost message must not fail the work that it is about. */
  async log(severity: Severity, urn: string, message: string): Promise<void> {
    const request = {
      severity: severity === "warning" ? WARNING : INFO,
      ephemeral: severity === "status",
      urn,
      message,
    };
    try {
      await this.#channel.send("/pulumirpc.Engine/Log", logRequest.encode(request), DEADLINE_MILLISECONDS);
    } catch {
      // The engine's address is not valid.
    }
  }

  /**
   * grpc-go is lowering its limit on headers from 16 MiB to 8 KiB (GRPC_GO_EXPERIMENTAL_ENABLE_8KB_DEFAULT_HEADER_LIST_SIZE),
   * and announces neither in its HTTP/2 settings. The engine's server has the same default as its client, so a harmless
   * call with a long header tells which holds. A refusal ends the connection, so the call has one of its own.
   */
  async takesHeadersOver(bytes: number): Promise<boolean> {
    const channel = new Channel(this.address);
    try {
      const metadata = { "steppe-padding": "0".repeat(bytes) };
      return await channel.send("/pulumirpc.Engine/GetRootResource", Buffer.alloc(0), DEADLINE_MILLISECONDS, metadata);
    } catch {
      // The engine's address is not valid.
      return false;
    } finally {
      channel.close();
    }
  }

  close(): void {
    this.#channel.close();
  }
}
