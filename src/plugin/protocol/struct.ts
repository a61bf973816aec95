/**
 * `google.protobuf.Struct`, read straight into property values. Generated code builds an object for every value
 * first, which costs more than all else on a large resource, and loses a key named `__proto__`.
 */
import type { Reader, Writer } from "protobufjs/minimal.js";
import { MAX_DEPTH, TOO_DEEP } from "../../model/limits.ts";
import { type Bag, isBag, setOwn } from "../../model/value.ts";
import { scalar, tag, WireType } from "./message.ts";
import { interpretObject, interpretString, marked } from "./values.ts";

const { varint, fixed64, delimited } = WireType;
/** A struct's entry, an entry's key and a list's item are all field 1. */
const [FIRST, ENTRY_VALUE] = [tag(1, delimited), tag(2, delimited)];
const [NULL, NUMBER, STRING] = [tag(1, varint), tag(2, fixed64), tag(3, delimited)];
const [BOOL, STRUCT, LIST] = [tag(4, varint), tag(5, delimited), tag(6, delimited)];

/** This limit only guards the call stack. For less extreme nesting, Check names the property. */
const DEEPEST = 10 * MAX_DEPTH;

export const struct = scalar<Bag>(
  delimited,
  () => ({}),
  (reader) => readStruct(reader, 0),
  writeStruct,
);

const endOf = (reader: Reader): number => reader.uint32() + reader.pos;

function readStruct(reader: Reader, depth: number): Bag {
  const bag: Bag = {};
  for (const end = endOf(reader); reader.pos < end; ) {
    reader.uint32();
    let [key, value]: [string, unknown] = ["", null];
    for (const entryEnd = endOf(reader); reader.pos < entryEnd; ) {
      if (reader.uint32() === FIRST) key = reader.string();
      else value = readValue(reader, depth + 1);
    }
    setOwn(bag, key, value);
  }
  return bag;
}

function readList(reader: Reader, depth: number): unknown[] {
  const items: unknown[] = [];
  for (const end = endOf(reader); reader.pos < end; ) {
    reader.uint32();
    items.push(readValue(reader, depth + 1));
  }
  return items;
}

function readValue(reader: Reader, depth: number): unknown {
  if (depth > DEEPEST) throw new Error(`a value ${TOO_DEEP}`);
  if (reader.uint32() === 0) return null;
  switch (reader.uint32()) {
    case STRING:
      return interpretString(reader.string());
    case NUMBER:
      return reader.double();
    case BOOL:
      return reader.bool();
    case STRUCT:
      return interpretObject(readStruct(reader, depth));
    case LIST:
      return readList(reader, depth);
    default:
      reader.skip();
      return null;
  }
}

function writeStruct(writer: Writer, bag: Bag): void {
  writer.fork();
  for (const key of Object.keys(bag)) {
    if (bag[key] === undefined) continue;
    writer.uint32(FIRST).fork().uint32(FIRST).string(key.toWellFormed());
    writeValue(writer.uint32(ENTRY_VALUE), bag[key]);
    writer.ldelim();
  }
  writer.ldelim();
}

function writeValue(writer: Writer, given: unknown): void {
  const value = marked(given);
  writer.fork();
  if (typeof value === "string") writer.uint32(STRING).string(value.toWellFormed());
  else if (typeof value === "number" || typeof value === "bigint") writer.uint32(NUMBER).double(Number(value));
  else if (typeof value === "boolean") writer.uint32(BOOL).bool(value);
  else if (isBag(value)) writeStruct(writer.uint32(STRUCT), value);
  else if (Array.isArray(value)) {
    writer.uint32(LIST).fork();
    for (const item of value) writeValue(writer.uint32(FIRST), item);
    writer.ldelim();
  } else writer.uint32(NULL).uint32(0);
  writer.ldelim();
}
