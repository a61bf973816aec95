import pb from "@pulumi/pulumi/proto/provider_pb.js";
import * as fc from "fast-check";
import structs from "google-protobuf/google/protobuf/struct_pb.js";
import { expect, test } from "vitest";
import { decode, encode } from "../../scripts/pulumi/structs.ts";
import { UNKNOWN } from "../../src/model/value.ts";
import { providerMethods } from "../../src/plugin/protocol/methods.ts";
import { Secret } from "../../src/plugin/secrets.ts";
import { holds } from "../support/property.ts";

const SIGNATURE = "4dabf18193072939515e22adb298388d";
const [request, response] = providerMethods.Create;
const received = (struct) => request.decode(new pb.CreateRequest().setProperties(struct).serializeBinary()).news;

const bagsOf = (text: fc.Arbitrary<string>) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: "small" },
      fc.oneof(
        text,
        fc.double({ noNaN: true, min: Number.MIN_VALUE }),
        fc.integer(),
        fc.boolean(),
        fc.constantFrom(null, UNKNOWN),
      ),
      fc.array(tie("value")),
      tie("bag"),
      tie("value").map((value) => new Secret(value)),
    ),
    bag: fc.dictionary(text, tie("value"), { noNullPrototype: true }),
  })).bag;

const anyText = fc.string({ unit: "binary" });

test("any value, with its secrets and unknowns, is read as Pulumi's stubs write it and written as they read it", () =>
  holds(
    fc.property(bagsOf(anyText), (bag) => {
      expect(received(encode(bag))).toEqual(bag);
      const sent = pb.CreateResponse.deserializeBinary(new Uint8Array(response.encode({ outputs: bag })));
      expect(decode(sent.getProperties())).toEqual(bag);
    }),
  ));

test("keys and text that JavaScript treats specially cross the wire unchanged", () =>
  holds(
    fc.property(bagsOf(fc.constantFrom("\uFEFFbom", "constructor", "__proto__", "\0", "")), (news) => {
      expect(request.decode(request.encode({ news })).news).toEqual(news);
    }),
  ));

test("the engine's special values are understood", () => {
  const struct = structs.Struct.fromJavaScript({
    secret: { [SIGNATURE]: "1b47061264138c4ac30d75fd1eb44270", value: ["3eeb2bf0-c639-47a8-9e75-3b44932eb421"] },
    reference: { [SIGNATURE]: "5cf8f73096256a8f31e491e813e4eb8e", urn: "urn:x", id: "web" },
    unknown: "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
  });
  expect(received(struct)).toStrictEqual({ secret: new Secret([UNKNOWN]), reference: "web", unknown: UNKNOWN });
});

test("fields that are not used are skipped, and absent ones are empty", () => {
  const sent = new pb.CreateRequest().setResourceStatusToken("t").setTimeout(1.5).setUrn("u").serializeBinary();
  expect(request.decode(sent)).toEqual({ urn: "u", type: "", news: {}, timeout: 1.5, isPreview: false });
});

test("absurd nesting is refused by the limit's name", () => {
  const news = Array.from({ length: 1001 }).reduce((inner) => ({ inner }), {});
  expect(() => request.decode(request.encode({ news }))).toThrow("more than 100 levels");
});
