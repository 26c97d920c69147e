// Go describes a time format by how it would write Mon Jan 2 15:04:05 MST 2006.

/** An instant as a zone's clocks show it. The UTC fields of `wall` are the local ones. */
export interface LocalTime {
  wall: Date;
  nanoseconds: number;
  offset: number;
  isUtc: boolean;
}

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
export const RFC3339 = "2006-01-02T15:04:05Z07:00";
export const ABBREVIATION_REFUSED =
  "time.format writes a zone's abbreviation (MST) only for UTC; use an offset (-07:00)";

const NAMED = new Map([
  ["ANSIC", "Mon Jan _2 15:04:05 2006"],
  ["UnixDate", "Mon Jan _2 15:04:05 MST 2006"],
  ["RubyDate", "Mon Jan 02 15:04:05 -0700 2006"],
  ["RFC822", "02 Jan 06 15:04 MST"],
  ["RFC822Z", "02 Jan 06 15:04 -0700"],
  ["RFC850", "Monday, 02-Jan-06 15:04:05 MST"],
  ["RFC1123", "Mon, 02 Jan 2006 15:04:05 MST"],
  ["RFC1123Z", "Mon, 02 Jan 2006 15:04:05 -0700"],
  ["RFC3339", RFC3339],
  ["RFC3339Nano", "2006-01-02T15:04:05.999999999Z07:00"],
]);

const FIELD =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

/** Literal text at even indexes, and fields at odd ones. */
export function piecesOf(layout: string): string[] {
  return (NAMED.get(layout) ?? layout).split(FIELD);
}

function offsetText(field: string, offset: number): string {
  if (offset === 0 && field.startsWith("Z")) return "Z";
  const size = Math.abs(offset);
  const parts = [size / 3600, (size / 60) % 60, size % 60].map((part) => String(Math.floor(part)).padStart(2, "0"));
  const shown = parts.slice(0, field.replace(/\D/g, "").length / 2);
  return (offset <= -60 ? "-" : "+") + shown.join(field.includes(":") ? ":" : "");
}

function fractionText(field: string, nanoseconds: number): string {
  const digits =
    field[0] +
    String(nanoseconds)
      .padStart(9, "0")
      .slice(0, field.length - 1);
  return field[1] === "9" ? digits.replace(/[.,]?0*$/, "") : digits;
}

function fieldText(field: string, { wall, nanoseconds, offset, isUtc }: LocalTime): string {
  if (/^[-Z]/.test(field)) return offsetText(field, offset);
  if (/^[.,]/.test(field)) return fractionText(field, nanoseconds);
  if (field.startsWith("Jan")) return (MONTHS[wall.getUTCMonth()] ?? "").slice(0, field === "Jan" ? 3 : 9);
  if (field.startsWith("Mon")) return (WEEKDAYS[wall.getUTCDay()] ?? "").slice(0, field === "Mon" ? 3 : 9);
  if (field === "MST" && !isUtc) throw new Error(ABBREVIATION_REFUSED);
  if (field === "MST") return "UTC";
  const [year, hour] = [wall.getUTCFullYear(), wall.getUTCHours()];
  if (field === "PM" || field === "pm") return hour >= 12 ? field : field === "PM" ? "AM" : "am";
  const yearDay = Math.floor((wall.getTime() - Date.UTC(year, 0, 0)) / 86_400_000);
  const byLastDigit = [
    wall.getUTCMonth() + 1,
    wall.getUTCDate(),
    hour % 12 || 12,
    wall.getUTCMinutes(),
    wall.getUTCSeconds(),
  ];
  const value = { 15: hour, 2006: year, "06": year % 100, "002": yearDay, __2: yearDay }[field];
  return String(value ?? byLastDigit[Number(field.at(-1)) - 1]).padStart(field.length, field[0] === "_" ? " " : "0");
}

export function formatTime(time: LocalTime, layout: string): string {
  return piecesOf(layout || "RFC3339Nano")
    .map((piece, index) => (index % 2 === 0 ? piece : fieldText(piece, time)))
    .join("");
}
