import { credentials } from "@grpc/grpc-js";
import services, { type EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb.js";
import messages from "@pulumi/pulumi/proto/engine_pb.js";

export type Severity = "status" | "info" | "warning";

const LOG_DEADLINE_MILLISECONDS = 5000;

/** The way back to the Pulumi engine, which shows a provider's messages. */
export class Engine {
  readonly #address: string;
  #client: EngineClient | undefined;

  constructor(address: string) {
    this.#address = address;
  }

  /** Never fails: a lost message must not fail the work that it is about. */
  log(severity: Severity, urn: string, message: string): Promise<void> {
    // The engine is on this machine, whatever proxy the environment names.
    const options = { "grpc.enable_http_proxy": 0 };
    this.#client ??= new services.EngineClient(this.#address, credentials.createInsecure(), options);
    const request = new messages.LogRequest()
      .setSeverity(severity === "warning" ? messages.LogSeverity.WARNING : messages.LogSeverity.INFO)
      .setEphemeral(severity === "status")
      .setUrn(urn)
      .setMessage(message.toWellFormed());
    const client = this.#client;
    return new Promise((resolve) => {
      const call = client.log(request, () => {
        clearTimeout(timer);
        resolve();
      });
      const timer = setTimeout(() => call.cancel(), LOG_DEADLINE_MILLISECONDS);
    });
  }

  close(): void {
    this.#client?.close();
  }
}
