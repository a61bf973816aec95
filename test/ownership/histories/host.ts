/**
 * A language host for `pulumi up --client`. It sends the engine the registrations that an SDK would, which costs far
 * less CPU than the Node.js SDK and tells how each one ended.
 */
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import languageRpc from "@pulumi/pulumi/proto/language_grpc_pb.js";
import language from "@pulumi/pulumi/proto/language_pb.js";
import plugin from "@pulumi/pulumi/proto/plugin_pb.js";
import resourceRpc from "@pulumi/pulumi/proto/resource_grpc_pb.js";
import pb from "@pulumi/pulumi/proto/resource_pb.js";
import structs from "google-protobuf/google/protobuf/struct_pb.js";
import { encode } from "../../../scripts/pulumi/structs.ts";
import type { Bag } from "../../../src/model/value.ts";

/** A resource and its options. Other resources are given by URN. */
export interface Registration {
  type: string;
  name: string;
  inputs?: Bag;
  parent?: string;
  provider?: string;
  version?: string;
  aliases?: string[];
  dependsOn?: string;
  deleteBeforeReplace?: boolean;
  replaceOnChanges?: boolean;
  replacementTrigger?: number;
  replaceWith?: string;
  deletedWith?: string;
  retainOnDelete?: boolean;
  import?: string;
}

export type Register = (registration: Registration) => Promise<{ urn: string; id: string; hasSucceeded: boolean }>;
export type Program = (register: Register) => Promise<void>;

function requestOf({ type, name, inputs, replacementTrigger, ...options }: Registration) {
  return new pb.RegisterResourceRequest()
    .setType(type)
    .setName(name)
    .setCustom(inputs !== undefined)
    .setObject(encode(inputs ?? {}))
    .setAcceptsecrets(true)
    .setSupportsresultreporting(true)
    .setParent(options.parent)
    .setProvider(options.provider)
    .setVersion(options.version)
    .setAliasurnsList(options.aliases ?? [])
    .setDependenciesList(options.dependsOn ? [options.dependsOn] : [])
    .setDeletebeforereplace(options.deleteBeforeReplace)
    .setDeletebeforereplacedefined(options.deleteBeforeReplace !== undefined)
    .setReplaceonchangesList(options.replaceOnChanges ? ["*"] : [])
    .setReplacementTrigger(replacementTrigger && structs.Value.fromJavaScript(replacementTrigger))
    .setReplaceWithList(options.replaceWith ? [options.replaceWith] : [])
    .setDeletedwith(options.deletedWith)
    .setRetainondelete(options.retainOnDelete ?? false)
    .setImportid(options.import);
}

export async function serve(program: Program): Promise<{ address: string } & Disposable> {
  const server = new grpc.Server();
  server.addService(languageRpc.LanguageRuntimeService, {
    getPluginInfo: (_, reply) => reply(null, new plugin.PluginInfo().setVersion("1.0.0")),
    getRequiredPlugins: (_, reply) => reply(null, new language.GetRequiredPluginsResponse()),
    async run({ request }, reply) {
      const monitor = new resourceRpc.ResourceMonitorClient(
        request.getMonitorAddress(),
        grpc.credentials.createInsecure(),
      );
      const send = promisify(monitor.registerResource.bind(monitor));
      const response = new language.RunResponse();
      await program(async (registration) => {
        const answer = await send(requestOf(registration));
        return { urn: answer.getUrn(), id: answer.getId(), hasSucceeded: answer.getResult() === pb.Result.SUCCESS };
      }).catch((error) => response.setError(error.message));
      monitor.close();
      reply(null, response);
    },
  });
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  return { address: `127.0.0.1:${port}`, [Symbol.dispose]: () => server.forceShutdown() };
}
