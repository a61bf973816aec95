import { keyIn } from "../../../model/api.ts";
import type { Path } from "../../../model/path.ts";
import { asBag, asList, isBag, isZero } from "../../../model/value.ts";

/** A value in a job, with its path in the API's JSON. Nothing has checked a job in JSON yet, so any value may be here. */
export class Part {
  readonly value: unknown;
  readonly path: Path;

  constructor(value: unknown, path: Path = []) {
    this.value = value;
    this.path = path;
  }

  /** A field of the API, which Go finds in any letter case. */
  get(name: string): Part {
    const object = asBag(this.value);
    return new Part(object[keyIn(object, name) ?? name], [...this.path, name]);
  }

  get text(): string {
    return typeof this.value === "string" ? this.value : "";
  }

  get isSet(): boolean {
    return !isZero(this.value);
  }

  get items(): Part[] {
    return asList(this.value).map((item, index) => new Part(item, [...this.path, index]));
  }

  get entries(): [key: string, value: Part][] {
    return Object.entries(asBag(this.value)).map(([key, item]) => [key, new Part(item, [...this.path, key])]);
  }

  /** Every string at or below it. */
  get strings(): Part[] {
    if (typeof this.value === "string") return [this];
    return (isBag(this.value) ? this.entries.map(([, item]) => item) : this.items).flatMap((item) => item.strings);
  }
}
