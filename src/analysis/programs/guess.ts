import { isNetworkUrl } from "../destinations.js";
import { dropStart, type Field, knownStart } from "../field.js";
import { exists, type Toucher, touchFile } from "./files.js";
import { contactRemote, fileOfUrl, isSpeltAsRemote } from "./hosts.js";

const SYSTEM_ROOTS = /^\/(?:bin|boot|dev|etc|home|lib\w*|media|mnt|opt|proc|root|run|sbin|srv|sys|tmp|usr|var)(?:\/|$)/;
const MAX_PATH = 4096;

/** Whether a word can only be meant as a path, whatever the program. */
export function isSpeltAsPath(text: string): boolean {
  return /^(?:\.{0,2}\/|\.\.?$)/.test(text) && !text.includes("\n");
}

/** `/api/users` is data. `/etc/new.conf` and `config/.env` are paths, whether or not they exist. */
function couldBePath(field: Field, by: Toucher): boolean {
  const { text } = field;
  if (text === "" || text.length >= MAX_PATH || text.startsWith("-") || text.includes("\n")) return false;
  if (SYSTEM_ROOTS.test(text) || (isSpeltAsPath(text) && !text.startsWith("/"))) return true;
  const top = /\s/.test(text) ? text : (/^\/?[^/]*/.exec(text)?.[0] ?? text);
  return (top !== "/" || text === top) && exists({ ...field, text: top }, by);
}

/** An argument whose role is not known is a URL if it has a scheme, and a file if it names or could name one. */
export function guess(given: Field, by: Toucher): string | undefined {
  const assigned = /^(?:-{0,2}[\w.-]+=@?|@(?=[./]))/.exec(knownStart(given));
  const field = assigned ? dropStart(given, assigned[0].length) : given;
  const known = knownStart(field);
  const file = fileOfUrl(field);
  if (file) touchFile(file, { access: "read" }, by);
  else if (isNetworkUrl(known) || isSpeltAsRemote(known)) {
    if (!/\s/.test(known)) contactRemote(field, undefined, by);
  } else if (field.unknown) {
    if (field.text.includes("/")) touchFile(field, { access: "read" }, by);
  } else {
    // Test runners take `file::test`.
    const named = { ...field, text: known.split("::", 1)[0] ?? known };
    const path = couldBePath(named, by) ? touchFile(named, { access: "read" }, by) : undefined;
    return isSpeltAsPath(known) && named.text === given.text ? path : undefined;
  }
  return undefined;
}
