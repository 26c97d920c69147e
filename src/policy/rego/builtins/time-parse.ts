import { fail } from "./operands.js";
import { MONTHS, piecesOf, WEEKDAYS } from "./time-layout.js";

type Unit = "year" | "month" | "day" | "yearDay" | "hour" | "minute" | "second" | "nanosecond" | "offset" | "am" | "pm";

const [ONE_OR_TWO, TWO] = [/^\d\d?/, /^\d\d/];
const NUMERIC = new Map<string, [unit: Unit, form: RegExp, least: number, most: number]>([
  ["2006", ["year", /^\d{4}/, 0, 9999]],
  ["1", ["month", ONE_OR_TWO, 1, 12]],
  ["01", ["month", TWO, 1, 12]],
  ["2", ["day", ONE_OR_TWO, 0, 99]],
  ["02", ["day", TWO, 0, 99]],
  ["_2", ["day", /^ ?\d\d?/, 0, 99]],
  ["002", ["yearDay", /^\d{3}/, 0, 999]],
  ["__2", ["yearDay", /^ {0,2}\d{1,3}/, 0, 999]],
  ["15", ["hour", ONE_OR_TWO, 0, 23]],
  ["3", ["hour", ONE_OR_TWO, 0, 12]],
  ["03", ["hour", TWO, 0, 12]],
  ["4", ["minute", ONE_OR_TWO, 0, 59]],
  ["04", ["minute", TWO, 0, 59]],
  ["5", ["second", ONE_OR_TWO, 0, 59]],
  ["05", ["second", TWO, 0, 59]],
]);
const HOURS = "[+-]0*(?:1?\\d|2[0-3])(?!\\d)";
const ABBREVIATION = new RegExp(
  `^(?=...)(?:UTC|ChST|MeST|GMT(?:${HOURS})?|${HOURS}|(?:[A-Z]{3}|[A-Z]{3,4}T|WITA)(?![A-Z]))`,
);

/** Reads the fields that a layout names. A zone's abbreviation moves nothing, as on a machine that runs in UTC. */
function readFields(layout: string, written: string): Partial<Record<Unit, number>> {
  const found: Partial<Record<Unit, number>> = {};
  let [rest, isUtc] = [written, false];
  const take = (form: RegExp) => {
    const match = form.exec(rest) ?? fail();
    rest = rest.slice(match[0].length);
    return match;
  };
  const name = (names: string[], field: string) => {
    const choices = names.map((one) => one.slice(0, field.length === 3 ? 3 : 9).toLowerCase());
    return choices.indexOf(take(new RegExp(`^(?:${choices.join("|")})`, "i"))[0].toLowerCase());
  };
  const fraction = (form: RegExp) => {
    const [, digits] = take(form);
    if (digits) found.nanosecond = Number(digits.padEnd(9, "0").slice(0, 9));
  };
  const offset = (field: string) => {
    const [all, sign, ...parts] = take(
      new RegExp(`^${field[0] === "Z" ? "Z|^" : ""}([+-])${field.slice(1).replace(/\d\d/g, "(\\d\\d)")}`),
    );
    const [hours = 0, minutes = 0, seconds = 0] = parts.map((part) => Number(part ?? 0));
    if (hours > 24 || minutes > 60 || seconds > 60) fail();
    isUtc ||= all === "Z";
    found.offset = (sign === "-" ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  };
  const literal = (piece: string) => {
    for (const [part] of piece.matchAll(/ +|[^ ]+/g)) {
      if (part.startsWith(" ")) take(/^ +|^$/);
      else rest = rest.startsWith(part) ? rest.slice(part.length) : fail();
    }
  };

  piecesOf(layout).forEach((piece, index, pieces) => {
    const numeric = NUMERIC.get(piece);
    if (index % 2 === 0) literal(piece);
    else if (numeric) {
      const [unit, form, least, most] = numeric;
      const value = Number(take(form)[0]);
      found[unit] = value >= least && value <= most ? value : fail();
      if (unit === "second" && !/^[.,]/.test(pieces[index + 2] ?? "")) fraction(/^(?:[.,](\d+))?/);
    } else if (piece === "06") {
      const year = Number(take(/^[\d+-]\d/)[0]);
      found.year = year + (year >= 69 ? 1900 : 2000);
    } else if (piece.startsWith("Jan")) found.month = name(MONTHS, piece) + 1;
    else if (piece.startsWith("Mon")) name(WEEKDAYS, piece);
    else if (piece === "MST") isUtc = take(ABBREVIATION)[0] === "UTC" || isUtc;
    else if (/^pm$/i.test(piece)) found[take(piece === "PM" ? /^[AP]M/ : /^[ap]m/)[0] === piece ? "pm" : "am"] = 1;
    else if (/^[-Z]/.test(piece)) offset(piece);
    else fraction(piece[1] === "9" ? /^(?:[.,](\d+))?/ : new RegExp(`^[.,](\\d{${piece.length - 1}})`));
  });
  return rest !== "" ? fail() : isUtc ? { ...found, offset: 0 } : found;
}

/** Nanoseconds since 1970. */
export function parseTime(layout: string, written: string): bigint {
  const fields = readFields(layout, written);
  const {
    year = 0,
    month,
    day,
    yearDay,
    hour = 0,
    minute = 0,
    second = 0,
    nanosecond = 0,
    offset = 0,
    am,
    pm,
  } = fields;
  const date = new Date(0);
  date.setUTCFullYear(year, yearDay === undefined ? (month ?? 1) - 1 : 0, yearDay ?? day ?? 1);
  const expected = [year, month, day];
  const actual = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  if (actual.some((value, index) => value !== (expected[index] ?? value))) fail();
  const hours = pm && hour < 12 ? hour + 12 : am && hour === 12 ? 0 : hour;
  const seconds = date.getTime() / 1000 + hours * 3600 + minute * 60 + second - offset;
  return BigInt(seconds) * 1_000_000_000n + BigInt(nanosecond);
}
