/** Times are in UTC unless a template names a zone, so that a pack renders the same on every machine. */
import { formatDuration, parseDuration } from "../../model/duration.ts";
import { own } from "../../model/value.ts";
import { spend } from "../budget.ts";
import { type Functions, fail, fn } from "../function.ts";
import { parseInteger } from "../literals.ts";
import { int64, integerOf, Sized, Struct, type Value } from "../values.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const ELEMENT =
  /January|Monday|(?:Jan|Mon)(?![a-z])|MST|2006|002|0[1-6]|15|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::?00)?|[.,](?:0+|9+)(?!\d)/g;

/** The name of a zone at a time, as `GMT+02:00` or as `EDT`. */
function zoneName(time: number, timeZone: string, timeZoneName: "longOffset" | "short"): string {
  if (["", "UTC", "Local"].includes(timeZone)) return "UTC";
  spend(1000);
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName }).formatToParts(time).at(-1)?.value ?? "";
  } catch {
    return fail("there is no such time zone");
  }
}

/** Go's layouts, which spell out the time `Mon Jan 2 15:04:05 MST 2006`. */
function formatTime(layout: string, time: number, zone = "UTC"): string {
  const [, sign = "+", hours = "00", minutes = "00"] =
    /([+-])(\d\d):(\d\d)/.exec(zoneName(time, zone, "longOffset")) ?? [];
  const offset = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  const date = new Date(time + offset * 60_000);
  const [year, month, day, hour] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), date.getUTCHours()];
  const numbers = [0, month + 1, day, hour % 12 || 12, date.getUTCMinutes(), date.getUTCSeconds(), year % 100];
  const digits = (number = 0, count = 2) => `${number}`.padStart(count, "0");
  const named: Record<string, string | undefined> = {
    January: MONTHS[month],
    Jan: MONTHS[month]?.slice(0, 3),
    Monday: DAYS[date.getUTCDay()],
    Mon: DAYS[date.getUTCDay()]?.slice(0, 3),
    2006: digits(year, 4),
    "002": digits(Math.floor((date.getTime() - Date.UTC(year, 0)) / 86_400_000) + 1, 3),
    15: digits(hour),
    _2: `${day}`.padStart(2),
    PM: hour < 12 ? "AM" : "PM",
    pm: hour < 12 ? "am" : "pm",
  };
  spend(layout.length);
  return layout.replace(ELEMENT, (element) => {
    if (element === "MST") return zoneName(time, zone, "short");
    if (/^0?\d$/.test(element)) return digits(numbers[Number(element)], element.length);
    if (element.startsWith("Z") && offset === 0) return "Z";
    if (/^[-Z]/.test(element)) return sign + hours + element.slice(3).replace("00", minutes);
    const fraction =
      element[0] +
      digits(date.getUTCMilliseconds(), 3)
        .padEnd(9, "0")
        .slice(0, element.length - 1);
    return named[element] ?? (element.endsWith("9") ? fraction.replace(/[.,]?0*$/, "") : fraction);
  });
}

class Time extends Struct {
  readonly type = "time.Time";
  readonly milliseconds: number;

  constructor(milliseconds: number) {
    super();
    this.milliseconds = milliseconds;
  }

  get seconds(): bigint {
    return BigInt(Math.floor(this.milliseconds / 1000));
  }

  plain(): string {
    return formatTime("2006-01-02 15:04:05.999999999 -0700 MST", this.milliseconds);
  }

  member(name: string) {
    const part = (layout: string) => fn([], () => BigInt(formatTime(layout, this.milliseconds)));
    const members: Functions = {
      ...{ Year: part("2006"), Day: part("2"), Hour: part("15"), Minute: part("4"), Second: part("5") },
      Format: fn(["string"], (layout) => formatTime(layout, this.milliseconds)),
      String: fn([], () => this.plain()),
      UTC: fn([], () => this),
      Unix: fn([], () => int64(this.seconds)),
      UnixMilli: fn([], () => int64(BigInt(this.milliseconds))),
      UnixNano: fn([], () => int64(BigInt(this.milliseconds) * 1_000_000n)),
    };
    return own(members, name);
  }
}

const asTime = (value: Value) => (value instanceof Time ? value : fail("needs a time, such as now"));

const modify = fn(["string", "any"], (change, time) => {
  const nanoseconds = parseDuration(change) ?? fail('needs a duration such as "-1h30m"');
  return new Time(asTime(time).milliseconds + Number(nanoseconds / 1_000_000n));
});

/** `now` gives milliseconds since 1970. */
export function timeFunctions(now: () => number): Functions {
  const date = (layout: string, value: Value, zone?: string) => {
    const seconds = integerOf(value);
    const time = value instanceof Time ? value.milliseconds : seconds === undefined ? now() : Number(seconds) * 1000;
    return formatTime(layout, time, zone);
  };
  const dateInZone = fn(["string", "any", "string"], date);
  return {
    now: fn([], () => new Time(now())),
    date: fn(["string", "any"], date),
    ...{ dateInZone, date_in_zone: dateInZone },
    ...{ dateModify: modify, date_modify: modify, mustDateModify: modify, must_date_modify: modify },
    htmlDate: fn(["any"], (value) => date("2006-01-02", value)),
    htmlDateInZone: fn(["any", "string"], (value, zone) => date("2006-01-02", value, zone)),
    unixEpoch: fn(["any"], (time) => `${asTime(time).seconds}`),
    duration: fn(["any"], (value) => {
      const seconds = typeof value === "string" ? parseInteger(value) : value instanceof Sized ? value.value : 0n;
      return formatDuration((seconds ?? 0n) * 1_000_000_000n);
    }),
  };
}
