import { fail } from "./operands.js";

/** Seconds east of UTC at an instant in seconds. */
export type Zone = (seconds: number) => number;

export const UTC: Zone = () => 0;

export const LOCAL_REFUSED = 'the time zone "Local" differs between machines; name one, such as "Europe/Berlin"';

/** `Intl` also knows Java's abbreviations, such as PST. */
const IANA_FORM = /^(?:[CEMW]ET|[EHM]ST|GMT|UCT|(?!..T$|SystemV)[A-Z][\w+-]*(?:\/[A-Z][\w+-]*)*)$/;

function formatterFor(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset", year: "numeric" });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** A zone by its IANA name. Unlike `Intl`, OPA minds the case and takes no offsets. */
export function zoneNamed(name: string): Zone | undefined {
  if (name === "" || name === "UTC") return UTC;
  if (name === "Local") throw new Error(LOCAL_REFUSED);
  const formatter = IANA_FORM.test(name) ? formatterFor(name) : undefined;
  const known = formatter?.resolvedOptions().timeZone;
  if (!formatter || (known !== name && known?.toLowerCase() === name.toLowerCase())) return undefined;
  return (seconds) => {
    const [, sign, hours = 0, minutes = 0, rest = 0] =
      /GMT(?:([+-])(\d+):(\d+)(?::(\d+))?)?/.exec(formatter.format(seconds * 1000)) ?? fail();
    return (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(rest));
  };
}
