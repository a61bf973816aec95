import plugins from "@pulumi/pulumi/proto/plugin_pb.js";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import empties from "google-protobuf/google/protobuf/empty_pb.js";
import { expect, test } from "vitest";
import { decode, encode } from "../../scripts/pulumi/structs.ts";
import { stopAfterAll } from "../support/agents.ts";
import { startEngine } from "../support/driver/process.ts";
import { Provider, secret, UNKNOWN } from "../support/driver.ts";
import { seen, shelf } from "./shelf.ts";

const env = { SHELF_ADDRESS: "", SHELF_ADDR: "from-env", SHELF_INSECURE: "1" };
const provider = await stopAfterAll(Provider.start(shelf, undefined, { env }));

const wrapped = (value) => ({ "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", value });
const headers = [{ name: "a", value: "b" }];

test("the plugin describes itself before it is configured", async () => {
  expect((await provider.call("getPluginInfo", new empties.Empty())).getVersion()).toBe("1.2.3");
  expect(JSON.parse((await provider.call("getSchema", new pb.GetSchemaRequest())).getSchema()).name).toBe("shelf");
  await expect(provider.call("construct", new pb.ConstructRequest())).rejects.toMatchObject({ code: 12 });
  await expect(provider.import("Box", "a")).rejects.toThrow("has not been configured");
});

test("the handshake and Configure promise the same", async () => {
  const handshake = await provider.call("handshake", new pb.ProviderHandshakeRequest());
  const configured = await provider.call("configure", new pb.ConfigureRequest());
  const shared = { supportsAutonamingConfiguration: true };
  expect(handshake.toObject()).toMatchObject({
    ...shared,
    acceptSecrets: true,
    acceptResources: true,
    acceptOutputs: false,
  });
  expect(configured.toObject()).toMatchObject({
    ...shared,
    acceptsecrets: true,
    acceptresources: true,
    supportspreview: true,
  });
});

test.each([
  ["typed", { insecure: false, headers }],
  ["as JSON text", { insecure: "false", headers: JSON.stringify(headers), version: "3.15.1" }],
  ["with a secret around the text", { insecure: secret("false"), headers: secret(JSON.stringify(headers)) }],
  [
    "with a secret inside the text",
    { insecure: "false", headers: JSON.stringify([{ name: "a", value: wrapped("b") }]) },
  ],
])("settings are read %s, and beat the environment", async (_, args) => {
  await provider.configure({ address: "123", ...args });
  expect(seen.settings).toEqual({ address: "123", insecure: false, headers });
});

test("an empty setting falls back on the first variable that is set", async () => {
  await provider.configure({ address: "", insecure: "", headers: "" });
  expect(seen.settings).toEqual({ address: "from-env", insecure: true });
});

async function checkConfig(news) {
  const response = await provider.call("checkConfig", new pb.CheckRequest().setNews(encode(news)));
  return { inputs: decode(response.getInputs()), problems: response.getFailuresList().map((each) => each.getReason()) };
}

test("checked settings gain secret marks, and nothing from the environment", async () => {
  expect(await checkConfig({ token: "t", headers: UNKNOWN, version: "1.0.0" })).toStrictEqual({
    inputs: { token: secret("t"), headers: UNKNOWN, version: "1.0.0" },
    problems: [],
  });
});

test("bad settings are named", async () => {
  expect((await checkConfig({ adress: "a", insecure: "perhaps", headers: "[{}]" })).problems).toEqual([
    "adress is not a known property; did you mean address?",
    "insecure must be true or false, not a string",
    "headers[0].name is required",
  ]);
  await expect(provider.configure({ headers: "[oops" })).rejects.toThrow("headers must be a list");
});

test("a changed setting is an update, never a replacement", async () => {
  const compare = async (olds, news) => {
    const response = await provider.call(
      "diffConfig",
      new pb.DiffRequest().setOldInputs(encode(olds)).setNews(encode(news)),
    );
    return [response.getDiffsList(), response.getReplacesList()];
  };
  expect(await compare({ headers: JSON.stringify(headers), token: "" }, { headers })).toEqual([[], []]);
  expect(await compare({ address: "a", token: "old" }, { address: "b", token: "new" })).toEqual([
    ["address", "token"],
    [],
  ]);
});

test("an engine that attaches gets the messages", async () => {
  const lines = [];
  const engine = await startEngine(lines);
  await provider.call("attach", new plugins.PluginAttach().setAddress(engine.address));
  await provider.configure({});
  await provider.create("Box", {});
  engine.stop();
  expect(lines[0]).toMatchObject({ severity: "status", message: "packing" });
});
