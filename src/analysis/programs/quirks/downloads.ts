import { dropStart, type Field, knownStart, unknownField } from "../../field.js";
import { addUse, operandsOf, type ParsedArguments } from "../arguments.js";
import { readAfter } from "../references.js";
import { type Quirk, type Run, reportUnknown } from "../run.js";
import { inFolder } from "./archives.js";

const PART = String.raw`(\[[^\]]*\]|[^:]*)`;
const RESOLVE = new RegExp(`^\\+?${PART}:(\\d+):(.+)$`);
const CONNECT_TO = new RegExp(`^${PART}:(\\d*):${PART}:(\\d*)$`);

/** The file that a URL is saved in when no name is given. */
function savedAs(url: Field, serverNames: boolean): Field {
  if (url.unknown || serverNames) return unknownField(url.text, url.span);
  const name = /^(?:[^:/]*:\/\/)?[^/?#]*\/(?:[^?#]*\/)?([^/?#]*)/.exec(url.text)?.[1];
  return { text: name || "index.html", span: url.span };
}

/** `--resolve` and `--connect-to` send a request somewhere other than its URL says. */
function addRedirections(run: Run): void {
  const { parsed } = run;
  const unread = (field: Field): void => reportUnknown("host", field, "the destination is not certain", run);
  for (const field of parsed.options.get("resolve") ?? []) {
    const [, , port, addresses] = (!field.unknown && RESOLVE.exec(field.text)) || [];
    if (!addresses && !field.text.startsWith("-")) unread(field);
    for (const address of addresses?.split(",") ?? []) {
      const host = /^[^[].*:/.test(address) || address.startsWith(":") ? `[${address}]` : address;
      addUse(parsed, "host", { text: `${host}:${port}`, span: field.span });
    }
  }
  const secure = parsed.uses.some(({ role, field }) => role === "url" && /^https:/i.test(field.text));
  for (const field of parsed.options.get("connect-to") ?? []) {
    const [, fromHost, fromPort, toHost, toPort] = (!field.unknown && CONNECT_TO.exec(field.text)) || [];
    const [host, port] = [toHost || fromHost, toPort || fromPort || (secure ? 443 : 80)];
    if (host) addUse(parsed, "host", { text: `${host}:${port}`, span: field.span });
    else unread(field);
  }
}

function urlsOf({ uses }: ParsedArguments): Field[] {
  return uses.filter(({ role, option }) => role === "url" && (option ?? "url") === "url").map((use) => use.field);
}

export const curl: Quirk = {
  infer(run) {
    const { parsed } = run;
    const { options } = parsed;
    const folder = options.get("output-dir")?.at(-1);
    for (const use of parsed.uses) {
      const { option, field } = use;
      if (option === "output" && field.text !== "-") use.field = inFolder(folder, field);
      else if (option === "upload-file" && /[{[]/.test(field.text)) use.field = unknownField(field.text, field.span);
      else if (option === "upload-file" && field.text === ".") use.role = "text";
      else if (option === "cookie" && knownStart(field).includes("=")) use.role = "text";
      else if (/^(?:data-urlencode|url-query|variable)$/.test(option ?? "")) readAfter(/^[^=@]+@/, field, run);
    }
    if (options.has("remote-name") || options.has("remote-name-all")) {
      for (const url of urlsOf(parsed))
        addUse(parsed, "write", inFolder(folder, savedAs(url, options.has("remote-header-name"))));
    }
    addRedirections(run);
  },
};

export const wget: Quirk = {
  infer(run) {
    const { parsed } = run;
    const { options } = parsed;
    for (const field of options.get("execute") ?? []) {
      const proxy = /^\s*(?:https?|ftp)[_-]?proxy\s*=\s*/i.exec(knownStart(field));
      if (proxy) addUse(parsed, "url", dropStart(field, proxy[0].length));
      else if (!/^(?:robots|use_?proxy)\s*=/.test(field.text)) reportUnknown("path", field, "it can name a file", run);
    }
    if (options.has("output-document") || options.has("spider")) return;
    const folder = options.get("directory-prefix")?.at(-1);
    const serverNames = ["content-disposition", "trust-server-names", "recursive", "mirror", "page-requisites"];
    const unnamed = serverNames.some((name) => options.has(name));
    for (const { field } of operandsOf(parsed)) addUse(parsed, "write", inFolder(folder, savedAs(field, unnamed)));
  },
};
