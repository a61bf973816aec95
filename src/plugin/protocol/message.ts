/** Protobuf messages as tables of fields, read into and written from plain objects. */
import protobuf, { type Reader, type Writer } from "protobufjs/minimal.js";
import type { Bag } from "../../model/value.ts";

export const WireType = { varint: 0, fixed64: 1, delimited: 2 } as const;

export const tag = (field: number, wireType: number): number => (field << 3) | wireType;

export interface Type<T> {
  wireType: number;
  /** What an absent field reads as. */
  zero(): T;
  /** A repeated field adds to what it has read before. */
  read(reader: Reader, before: T): T;
  write(writer: Writer, tag: number, value: T): void;
}

export function scalar<T>(
  wireType: number,
  zero: () => T,
  read: (reader: Reader) => T,
  write: (writer: Writer, value: T) => unknown,
): Type<T> {
  return { wireType, zero, read, write: (writer, tag, value) => void write(writer.uint32(tag), value) };
}

const { varint, fixed64, delimited } = WireType;

export const string = scalar(
  delimited,
  String,
  (from) => from.string(),
  (to, text) => to.string(text.toWellFormed()),
);
export const bytes = scalar<Uint8Array>(
  delimited,
  () => new Uint8Array(),
  (from) => from.bytes(),
  (to, data) => to.bytes(data),
);
export const bool = scalar(
  varint,
  Boolean,
  (from) => from.bool(),
  (to, flag) => to.bool(flag),
);
export const integer = scalar(
  varint,
  Number,
  (from) => Number(from.int64()),
  (to, count) => to.int64(count),
);
export const double = scalar(
  fixed64,
  Number,
  (from) => from.double(),
  (to, amount) => to.double(amount),
);

export const repeated = <T>(item: Type<T>): Type<T[]> => ({
  wireType: item.wireType,
  zero: () => [],
  read: (reader, before) => before.concat([item.read(reader, item.zero())]),
  write(writer, tag, items) {
    for (const each of items) item.write(writer, tag, each);
  },
});

type Table = Record<string, readonly [field: number, type: Type<unknown>]>;
type Plain<M extends Table> = { [K in keyof M]: M[K][1] extends Type<infer T> ? T : never };

export interface Message<T> extends Type<Partial<T> | undefined> {
  decode(data: Uint8Array): T;
  encode(value: Partial<T>): Buffer;
}

/** Fields that the table leaves out are skipped, so newer engines are understood. */
export function message<M extends Table>(table: M): Message<Plain<M>> {
  const fields = Object.entries(table).map(([key, [field, type]]) => ({ key, type, tag: tag(field, type.wireType) }));
  const byTag = new Map(fields.map((field) => [field.tag, field]));

  function read(reader: Reader, end: number): Plain<M> {
    const values: Bag = {};
    for (const { key, type } of fields) values[key] = type.zero();
    while (reader.pos < end) {
      const next = reader.uint32();
      const field = byTag.get(next);
      if (field) values[field.key] = field.type.read(reader, values[field.key]);
      else reader.skipType(next & 7);
    }
    // Each key of the table now has a value of its type.
    return values as Plain<M>;
  }

  function write(writer: Writer, values: Bag = {}): Writer {
    for (const { key, type, tag } of fields) if (values[key] !== undefined) type.write(writer, tag, values[key]);
    return writer;
  }

  return {
    ...scalar<Partial<Plain<M>> | undefined>(
      delimited,
      () => undefined,
      (reader) => read(reader, reader.uint32() + reader.pos),
      (writer, values) => write(writer.fork(), values).ldelim(),
    ),
    decode: (data) => read(protobuf.Reader.create(Buffer.from(data.buffer, data.byteOffset, data.length)), data.length),
    encode(values) {
      const { buffer, byteOffset, length } = write(protobuf.Writer.create(), values).finish();
      return Buffer.from(buffer, byteOffset, length);
    },
  };
}
