/**
 * A Consul server passes peering calls on over gRPC, to the leader that it last saw come in (`trackLeaderChanges`). One
 * that hears from the leader too early in its start has seen none, and holds those calls until the next election.
 */

import { once } from "node:events";
import http2 from "node:http2";
import { connect } from "node:net";

/** The first byte of a connection tells the server's RPC port which protocol follows. */
const GRPC = Uint8Array.of(8);
const EMPTY_MESSAGE = new Uint8Array(5);
const LIST_PEERINGS = {
  ":method": "POST",
  ":path": "/hashicorp.consul.internal.peering.PeeringService/PeeringList",
  "content-type": "application/grpc",
};

/** Any answer will do. The server's HTTP API cannot tell, since it may hand the call to another server. */
export async function answersPeeringCalls(rpcPort: number, milliseconds: number): Promise<boolean> {
  const socket = connect(rpcPort, "127.0.0.1");
  await new Promise((resolve) => socket.write(GRPC, resolve));
  const session = http2.connect("http://127.0.0.1", { createConnection: () => socket });
  const signal = AbortSignal.timeout(milliseconds);
  try {
    await once(session.request(LIST_PEERINGS).end(EMPTY_MESSAGE), "response", { signal });
    return true;
  } catch (error) {
    if (!signal.aborted) throw error;
    return false;
  } finally {
    session.destroy();
  }
}
