import { numberOf, type Value } from "../value.js";
import { wholeOf } from "./numbers.js";
import { type Builtins, cached, fail, fitsInt64, integer, text } from "./operands.js";
import { formatTime, type LocalTime, RFC3339, WEEKDAYS } from "./time-layout.js";
import { parseTime } from "./time-parse.js";
import { UTC, type Zone, zoneNamed } from "./time-zone.js";

const SECOND = 1_000_000_000n;
const DURATION_UNITS = new Map(
  Object.entries({ ns: 1, us: 1e3, "\u00b5s": 1e3, "\u03bcs": 1e3, ms: 1e6, s: 1e9, m: 6e10, h: 36e11 }),
);

const HOURS_IN: Record<string, number> = { d: 24, w: 168, y: 8760 };

interface Instant {
  at: bigint;
  zone: Zone;
  layout: string;
}

const nanoseconds = (value: bigint) => numberOf(fitsInt64(value) ? value : fail());

function local({ at, zone }: Pick<Instant, "at" | "zone">): LocalTime {
  const rest = ((at % SECOND) + SECOND) % SECOND;
  const seconds = Number((at - rest) / SECOND);
  const offset = zone(seconds);
  return { wall: new Date((seconds + offset) * 1000), nanoseconds: Number(rest), offset, isUtc: zone === UTC };
}

const dateOf = ({ wall }: LocalTime) => [wall.getUTCFullYear(), wall.getUTCMonth() + 1, wall.getUTCDate()];
const clockOf = ({ wall }: LocalTime) => [wall.getUTCHours(), wall.getUTCMinutes(), wall.getUTCSeconds()];

function addDate(instant: Instant, years: number, months: number, days: number): Value {
  const { wall, nanoseconds: rest } = local(instant);
  wall.setUTCFullYear(wall.getUTCFullYear() + years, wall.getUTCMonth() + months, wall.getUTCDate() + days);
  const seconds = Math.abs(wall.getTime()) < 1e14 ? wall.getTime() / 1000 : fail();
  return nanoseconds(BigInt(seconds - instant.zone(seconds - instant.zone(seconds))) * SECOND + BigInt(rest));
}

/** Years down to seconds, in the first one's zone. A borrowed month is as long as the earlier time's. */
function difference(first: Instant, second: Instant): Value {
  const [earlier, later] = first.at < second.at ? [first.at, second.at] : [second.at, first.at];
  const fieldsAt = (at: bigint) => [dateOf, clockOf].flatMap((fields) => fields(local({ at, zone: first.zone })));
  const from = fieldsAt(earlier);
  const sizes = [0, 12, new Date(Date.UTC(from[0] ?? 0, from[1], 0)).getUTCDate(), 24, 60, 60];
  const changes = fieldsAt(later).map((value, index) => value - (from[index] ?? 0));
  let borrowed = 0;
  for (const [index, change] of [...changes.entries()].reverse()) {
    const rest = change - borrowed;
    borrowed = Number(rest < 0);
    changes[index] = rest + borrowed * (sizes[index] ?? 0);
  }
  return changes.map(numberOf);
}

/** Days, weeks and years are first turned into hours, as doubles. */
function inHours(written: string): string {
  if (!/[dwy]/.test(written)) return written;
  if (written.includes("\u03bc")) fail();
  return written.replace(/([\d.]+)([dwy]?)/g, (all, amount: string, unit: string) => {
    const hours = Number(amount) * (HOURS_IN[unit] ?? 1);
    return unit ? `${hours.toLocaleString("en-US", { useGrouping: false, maximumSignificantDigits: 21 })}h` : all;
  });
}

function parseDuration(written: string): Value {
  const [, sign, terms = ""] = /^([+-]?)(.+)$/s.exec(inHours(written)) ?? fail();
  let total = 0n;
  for (const [all, whole, decimals = "", name = ""] of terms === "0"
    ? []
    : terms.matchAll(/(\d*)(?:\.(\d*))?([^\d.]*)/g)) {
    if (all === "") continue;
    const unit = ((whole || decimals) && DURATION_UNITS.get(name)) || fail();
    const kept = decimals.slice(0, 18);
    total += BigInt(whole ?? "") * BigInt(unit) + BigInt(Math.trunc(Number(kept) * (unit / 10 ** kept.length)));
  }
  return nanoseconds(sign === "-" ? -total : total);
}

export function create(): Builtins {
  const zones = cached(zoneNamed);
  const instantOf = (value: Value): Instant => {
    const [written, zone = "", layout = ""] = Array.isArray(value) ? value : [value];
    const at = wholeOf(written);
    return fitsInt64(at) ? { at, zone: zones(text(zone)) ?? fail(), layout: text(layout) } : fail();
  };
  return {
    "time.parse_ns": (layout, written) => nanoseconds(parseTime(text(layout), text(written))),
    "time.parse_rfc3339_ns": (written) => nanoseconds(parseTime(RFC3339, text(written))),
    "time.parse_duration_ns": (written) => parseDuration(text(written)),
    "time.date": (value) => dateOf(local(instantOf(value))).map(numberOf),
    "time.clock": (value) => clockOf(local(instantOf(value))).map(numberOf),
    "time.weekday": (value) => WEEKDAYS[local(instantOf(value)).wall.getUTCDay()] ?? fail(),
    "time.format": (value) => formatTime(local(instantOf(value)), instantOf(value).layout),
    "time.add_date": (value, years, months, days) =>
      addDate(instantOf(value), integer(years), integer(months), integer(days)),
    "time.diff": (first, second) => difference(instantOf(first), instantOf(second)),
  };
}
