import { readFileSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { isWithin } from "../../../analysis/paths.js";

/** Without `__` in it or `_` at its end, so that `mcp__SERVER__TOOL` has one reading. */
const NAME = /^[A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*$/;
const REFERENCE = /\$\{(\w+)(?::-([^}]*))?\}/g;

export interface LocalServer {
  name: string;
  argv: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface RemoteServer {
  name: string;
  url: URL;
  headers: Record<string, string>;
}

export type ServerEntry = LocalServer | RemoteServer;

export interface Configuration {
  /** The real path of the file. */
  path: string;
  servers: ServerEntry[];
}

const text = z.string("must be a string");
const texts = z.optional(z.record(z.string(), text, "must be an object"));
const entrySchema = z.object(
  {
    type: z.optional(z.enum(["stdio", "http", "streamable-http", "streamableHttp"], 'must be "stdio" or "http"')),
    disabled: z.optional(z.boolean("must be true or false")),
    command: z.optional(text),
    args: z.optional(z.array(text, "must be a list")),
    env: texts,
    cwd: z.optional(text),
    url: z.optional(text),
    httpUrl: z.optional(text),
    headers: texts,
  },
  "must be an object",
);
const fileSchema = z.object({ mcpServers: z.record(z.string(), z.unknown()) });

function expand(value: string): string {
  return value.replace(REFERENCE, (_, name: string, fallback: string | undefined) => {
    const found = process.env[name] || (fallback ?? process.env[name]);
    if (found === undefined) throw new Error(`the variable ${name} is not set`);
    return found;
  });
}

function expandAll(values: Record<string, string> = {}, names: RegExp): Record<string, string> {
  const wrong = Object.keys(values).find((name) => !names.test(name));
  if (wrong !== undefined) throw new Error(`${JSON.stringify(wrong)} cannot name a variable or a header`);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value)]));
}

function serverOf(name: string, given: unknown, workspace: string): ServerEntry[] {
  if ((given as { disabled?: unknown } | null)?.disabled === true) return [];
  if (!NAME.test(name)) throw new Error("a name takes letters, digits, - and single _ between them");
  const { data, error } = entrySchema.safeParse(given);
  if (error)
    throw new Error(error.issues.map(({ path, message }) => `${path.join(".") || "it"} ${message}`).join("; "));
  const { command, args = [], env, cwd = ".", httpUrl, url = httpUrl, headers } = data;
  if (command && !url) {
    const argv = [command, ...args].map(expand);
    return [{ name, argv, env: expandAll(env, /^[A-Za-z_]\w*$/), cwd: resolve(workspace, expand(cwd)) }];
  }
  if (command || !url) throw new Error('it needs either "command" or "url"');
  const address = URL.parse(expand(url));
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password)
    throw new Error('"url" must be an http or https URL without a login');
  return [{ name, url: address, headers: expandAll(headers, /^[\w-]+$/) }];
}

/** A message of `JSON.parse` can quote the text, which can hold a secret. */
function parseJson(source: string): unknown {
  try {
    return JSON.parse(source.replace(/^\ufeff/, ""));
  } catch (error) {
    const at = /at position (\d+)/.exec((error as Error).message)?.[1];
    throw new Error(`it is not valid JSON${at ? ` (line ${source.slice(0, Number(at)).split("\n").length})` : ""}`);
  }
}

/** Reads `{"mcpServers": {…}}`, as Claude Code, Cursor and Gemini CLI have it. Other keys are those clients' own. */
export function readConfiguration(file: string, workspace: string): Configuration {
  let where = file;
  try {
    const [written, path] = [resolve(file), realpathSync.native(file)];
    if (written !== path && isWithin(written, workspace))
      throw new Error(`a call could change the link that leads to it; name ${path}`);
    const { data } = fileSchema.safeParse(parseJson(readFileSync(path, "utf8")));
    if (!data) throw new Error('it needs "mcpServers", an object');
    const servers = Object.entries(data.mcpServers).flatMap(([name, entry]) => {
      where = `${file}: server ${JSON.stringify(name)}`;
      return serverOf(name, entry, workspace);
    });
    return { path, servers };
  } catch (error) {
    throw new Error(`${where}: ${(error as Error).message}`);
  }
}

function namedValues(server: ServerEntry): [string, string][] {
  if ("url" in server) {
    const headers = Object.entries(server.headers);
    const withoutScheme = headers.map(([name, value]): [string, string] => [name, value.replace(/^\w+ /, "")]);
    return [...withoutScheme, ...server.url.searchParams];
  }
  const options = server.argv.map((word, i): [string, string] => {
    const [, name = server.argv[i - 1]?.match(/^--([\w-]+)$/)?.[1] ?? "ARGUMENT", value = word] =
      /^-{0,2}([\w-]+)=(.*)$/s.exec(word) ?? [];
    return [name, value];
  });
  return [...Object.entries(server.env), ...options];
}

/** Every value that the file gives a name, as variables. The gateway tells by the name which of them are secrets. */
export function variablesOf({ servers }: Configuration): Record<string, string> {
  const variables = new Map<string, string>();
  for (const [written, value] of servers.flatMap(namedValues)) {
    const name = written.replaceAll("-", "_");
    variables.set(variables.has(name) ? name + variables.size : name, value);
  }
  return Object.fromEntries(variables);
}
