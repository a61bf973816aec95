import * as fc from "fast-check";
import structs from "google-protobuf/google/protobuf/struct_pb.js";
import { expect, test } from "vitest";
import { UNKNOWN } from "../../src/model/value.ts";
import { Secret } from "../../src/plugin/secrets.ts";
import { decode, encode } from "../../src/plugin/wire.ts";
import { holds } from "../support/property.ts";

const SIGNATURE = "4dabf18193072939515e22adb298388d";
const overTheWire = (struct) => decode(structs.Struct.deserializeBinary(struct.serializeBinary()));

test("any value crosses the wire unchanged, with its secrets and unknowns", async () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\uFEFFbom", "constructor", "\0"));
  const { bag } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: "small" },
      fc.oneof(text, fc.double({ noNaN: true }), fc.boolean(), fc.constantFrom(null, UNKNOWN)),
      fc.array(tie("value")),
      tie("bag"),
      tie("value").map((value) => new Secret(value)),
    ),
    bag: fc.dictionary(text, tie("value"), { noNullPrototype: true }),
  }));
  await holds(fc.property(bag, (value) => void expect(overTheWire(encode(value))).toEqual(value)));
});

test("the engine's special values are understood", () => {
  const struct = structs.Struct.fromJavaScript({
    secret: { [SIGNATURE]: "1b47061264138c4ac30d75fd1eb44270", value: ["3eeb2bf0-c639-47a8-9e75-3b44932eb421"] },
    reference: { [SIGNATURE]: "5cf8f73096256a8f31e491e813e4eb8e", urn: "urn:x", id: "web" },
    unknown: "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
  });
  expect(overTheWire(struct)).toStrictEqual({ secret: new Secret([UNKNOWN]), reference: "web", unknown: UNKNOWN });
});
