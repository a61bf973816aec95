import { Client, credentials } from "@grpc/grpc-js";
import { logRequest } from "./protocol/methods.ts";

export type Severity = "status" | "info" | "warning";

const [INFO, WARNING] = [1, 2];
const LOG_DEADLINE_MILLISECONDS = 5000;

/** The way back to the Pulumi engine, which shows a provider's messages. */
export class Engine {
  readonly address: string;
  #client: Client | undefined;

  constructor(address: string) {
    this.address = address;
  }

  /** Never fails: a lost message must not fail the work that it is about. */
  log(severity: Severity, urn: string, message: string): Promise<void> {
    // The engine is on this machine, whatever proxy the environment names.
    const options = { "grpc.enable_http_proxy": 0, "grpc.enable_channelz": 0 };
    this.#client ??= new Client(this.address, credentials.createInsecure(), options);
    const request = {
      severity: severity === "warning" ? WARNING : INFO,
      ephemeral: severity === "status",
      urn,
      message,
    };
    const deadline = Date.now() + LOG_DEADLINE_MILLISECONDS;
    return new Promise((resolve) =>
      this.#client?.makeUnaryRequest("/pulumirpc.Engine/Log", logRequest.encode, String, request, { deadline }, () =>
        resolve(),
      ),
    );
  }

  close(): void {
    this.#client?.close();
  }
}
