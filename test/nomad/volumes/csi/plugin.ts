/** A CSI plugin with no storage behind it. It appends each call about a volume to the file that it is given. */
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";
import { loadSync, type ServiceDefinition } from "@grpc/proto-loader";

interface Request {
  name: string;
  range?: { least?: number };
  places?: { required?: unknown[] };
}

const [journal = ""] = process.argv.slice(2);
const [CONTROLLER_SERVICE, TOPOLOGY] = [1, 2];
const [CREATE_AND_DELETE, CLONE, EXPAND] = [1, 7, 9];
const DEFAULT_BYTES = 2 ** 20;

const capabilities = (...types: number[]) => ({ capabilities: types.map((type) => ({ kind: { type } })) });

const replies: Record<string, (request: Request) => object> = {
  GetPluginInfo: () => ({ name: "paper.example", version: "1.2.3" }),
  GetPluginCapabilities: () => capabilities(CONTROLLER_SERVICE, TOPOLOGY),
  Probe: () => ({ ready: { value: true } }),
  ControllerGetCapabilities: () => capabilities(CREATE_AND_DELETE, CLONE, EXPAND),
  NodeGetInfo: () => ({ id: "node-1", topology: { segments: { rack: "r1" } } }),
  CreateVolume: ({ name, range, places }) => ({
    volume: {
      id: `ext-${name}`,
      bytes: range?.least ?? DEFAULT_BYTES,
      context: { made: "here" },
      places: places?.required,
    },
  }),
  ControllerExpandVolume: ({ range }) => ({ bytes: range?.least }),
};

const handler =
  (method: string): handleUnaryCall<Request, object> =>
  ({ request }, respond) => {
    if (method.includes("Volume")) appendFileSync(journal, `${JSON.stringify({ method, ...request })}\n`);
    respond(null, replies[method]?.(request) ?? {});
  };

const server = new Server();
const definitions = loadSync(join(import.meta.dirname, "csi.proto"), { longs: Number });
for (const name of ["Identity", "Controller", "Node"]) {
  const service = definitions[`csi.v1.${name}`] as ServiceDefinition;
  server.addService(service, Object.fromEntries(Object.keys(service).map((method) => [method, handler(method)])));
}
server.bindAsync(String(process.env.CSI_ENDPOINT), ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
});
