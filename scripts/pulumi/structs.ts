/** Property values as the structs of Pulumi's own stubs, for code that plays the engine. */
import structs, { type Struct } from "google-protobuf/google/protobuf/struct_pb.js";
import { asBag, type Bag, isBag, mapValues } from "../../src/model/value.ts";
import { interpret, marked } from "../../src/plugin/protocol/values.ts";

function toJson(given: unknown): unknown {
  const value = marked(given);
  if (Array.isArray(value)) return value.map(toJson);
  return isBag(value) ? mapValues(value, toJson) : value;
}

export const encode = (bag: Bag): Struct => structs.Struct.fromJavaScript(Object(toJson(bag)));

export const decode = (struct: Struct | undefined): Bag => asBag(interpret(struct?.toJavaScript()));

/** For a grpc-js client that speaks to a plugin: messages as large as the engine takes. */
export const MESSAGE_LIMITS = {
  "grpc.max_receive_message_length": 400 * 2 ** 20,
  "grpc.max_send_message_length": 400 * 2 ** 20,
};
