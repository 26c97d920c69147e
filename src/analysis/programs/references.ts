import { dropStart, type Field, knownStart } from "../field.js";
import type { Role } from "./entry.js";
import { runInChildShell } from "./environment.js";
import { exists, resolveFile, touchFile } from "./files.js";
import { guess, isSpeltAsPath } from "./guess.js";
import { contactHost, contactRemote, contactUrl, fileOfUrl, hasScheme, isSpeltAsRemote } from "./hosts.js";
import { type Run, reportUnknown } from "./run.js";

const PACKAGE_FILE = /\.(?:whl|tgz|tar|tar\.\w+|zip|gem|deb|rpm|apk|go)$/;
const HTTPS_PORT = 443;

function read(field: Field, run: Run): void {
  if (field.text !== "-") touchFile(field, { access: "read" }, run);
}

/** Reads the file that follows `mark`. */
export function readAfter(mark: RegExp, field: Field, run: Run): void {
  const found = mark.exec(knownStart(field));
  if (found) read(dropStart(field, found[0].length), run);
}

function location(field: Field, run: Run): void {
  const known = knownStart(field);
  const file = fileOfUrl(field) ?? (hasScheme(known) || isSpeltAsRemote(known) ? undefined : field);
  if (!file) contactRemote(field, undefined, run);
  if (!file || file.text === "-") return;
  const path = resolveFile(file, run.cwd, run.analysis);
  touchFile(file, { access: "read", recursive: !!path && run.analysis.view.kind(path) === "folder" }, run);
}

/** `source:target[:ro]`, or `type=bind,source=…`. A source without a slash or a dot in front is a named volume. */
function mount(field: Field, run: Run): void {
  const keyed = /(?:^|,)(?:src|source)=([^,]*)/.exec(field.text);
  const source = keyed?.[1] ?? /^([^:=]*):/.exec(field.text)?.[1];
  if (source === undefined) return;
  const bound = keyed && /(?:^|,)(?:type=bind|id=)/.test(field.text);
  const readOnly = /[:,](?:ro|readonly)(?:=true|=1)?(?:,|$)|(?:^|,)id=/.test(field.text);
  if (field.unknown && !field.unknown.prefix.includes(source)) read(field, run);
  else if (bound || /^[./]/.test(source)) {
    const path = { text: source, span: field.span };
    touchFile(path, { access: "read", recursive: true }, run);
    if (!readOnly) touchFile(path, { access: "write", recursive: true, inert: true }, run);
  }
}

/** A URL, libpq's `host=… port=…`, or a plain name. */
function database(field: Field, run: Run): void {
  if (field.unknown?.prefix === "" || /^[a-z+]+:\/\/[^/?]/.test(knownStart(field))) contactUrl(field, run);
  const port = /(?:^|[\s?&])port\s*=\s*(\d+)/.exec(field.text)?.[1] ?? run.parsed.grammar.entry.port ?? 0;
  for (const [, host = ""] of field.text.matchAll(/(?:^|[\s?&])host(?:addr)?\s*=\s*'?([^\s&'/%][^\s&']*)/g))
    contactHost(field.unknown ? field : { text: host, span: field.span }, Number(port), run);
}

/** The roles whose argument may name a file or a host, or hold such a name within other text. */
export const REFERENCES = {
  location,
  mount,
  database,
  data: (field, run) => readAfter(/^@/, field, run),
  form(field, run) {
    readAfter(/^[^=]*=[@<]/, { ...field, text: field.text.replace(/;.*/s, "").replaceAll('"', "") }, run);
  },
  url(field, run) {
    const file = fileOfUrl(field);
    if (file) read(file, run);
    else contactUrl(field, run);
  },
  revision(field, run) {
    if (exists(field, run)) read(field, run);
    // `REV:path` is a file as it was committed.
    else readAfter(/^(?::\d|[^:{]*(?:\{[^}]*\}[^:{]*)?):(?=[^/])/, field, run);
  },
  repository(field, run) {
    const file = fileOfUrl(field);
    if (file) read(file, run);
    else if (field.text.startsWith("ext::")) runInChildShell(dropStart(field, 5), run.state, run.scope);
    else if (field.unknown?.prefix === "") contactUrl(field, run);
    else if (!contactRemote(field, undefined, run) && isSpeltAsPath(field.text)) guess(field, run);
  },
  package(given, run) {
    const named = /^@?[\w./[\],-]+ ?@ ?(?=[a-z+]+:\/|file:|\.{0,2}\/)/.exec(knownStart(given));
    const field = named ? dropStart(given, named[0].length) : given;
    const known = knownStart(field);
    if (hasScheme(known) || isSpeltAsRemote(known) || fileOfUrl(field)) location(field, run);
    else if (/^[./]/.test(known) || PACKAGE_FILE.test(known))
      location({ ...field, text: field.text.replace(/\[[\w,-]*\]$|\/\.\.\.$/, "") }, run);
  },
  image(field, run) {
    const registry = /^(?:[^/.:]*[.:][^/]*|localhost)(?=\/)/.exec(knownStart(field))?.[0];
    if (registry) contactHost({ text: registry, span: field.span }, HTTPS_PORT, run);
  },
  "path-list"(field, run) {
    read(field, run);
    reportUnknown("path", field, "it lists paths that are known only at run time", run);
  },
  "url-list"(field, run) {
    location(field, run);
    reportUnknown("host", field, "it lists hosts that are known only at run time", run);
  },
  config(field, run) {
    if (field.text === "/dev/null" || field.text === "none") return;
    read(field, run);
    reportUnknown("host", field, "it can name other hosts", run);
    reportUnknown("path", field, "it can name other paths", run);
  },
} satisfies Partial<Record<Role, (field: Field, run: Run) => void>>;
