import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { canonicalHost } from "../../analysis/destinations.js";

const TIMEOUT_MS = 30_000;
const REGISTRY_KEY = /^(?:@[^:\s]+:)?registry$/;

export interface Registries {
  /** `host:port` patterns, each with the program that uses it. */
  hosts: Map<string, "npm" | "pip">;
  notes: string[];
}

/** Asked from the root folder, since a project's own settings must not choose what its policy allows. */
async function ask(program: string, ...args: string[]): Promise<string> {
  const env = { ...process.env, COLUMNS: "1000" };
  return (await promisify(execFile)(program, args, { cwd: "/", env, timeout: TIMEOUT_MS })).stdout;
}

function npmrc(file: unknown): [string, string][] {
  const text = typeof file === "string" && existsSync(file) ? readFileSync(file, "utf8") : "";
  return Array.from(text.matchAll(/^\s*([^\s=]+)\s*=\s*["']?([^\s"']+)/gm), ([, key = "", url = ""]) => [key, url]);
}

async function npmUrls(): Promise<string[]> {
  const shown = JSON.parse(await ask("npm", "config", "list", "--json", "--no-update-notifier", "--logs-max=0"));
  // npm leaves out a URL that holds a password.
  const variables = Object.entries(process.env).flatMap(([name, url]) =>
    /^npm_config_/i.test(name) ? [[name.slice(11).toLowerCase(), url]] : [],
  );
  const hidden = Object.fromEntries([...npmrc(shown.globalconfig), ...npmrc(shown.userconfig), ...variables]);
  return Object.entries({ ...hidden, ...shown }).flatMap(([key, url]) => (REGISTRY_KEY.test(key) ? [`${url}`] : []));
}

async function pipUrls(): Promise<string[]> {
  const pip = (...args: string[]): Promise<string> => ask("python3", "-I", "-m", "pip", ...args);
  // Only the help names the index that is in force when none is set.
  const [help, settings] = await Promise.all([pip("install", "--help"), pip("config", "list")]);
  const index = /--index-url <url>[^(]*\(default\s+(\S+)\)/.exec(help)?.[1] ?? "";
  const extra = settings.matchAll(/^(?:global|install|:env:)\.extra-index-url=['"](.*)['"]\r?$/gm);
  return [index, ...Array.from(extra, ([, urls = ""]) => urls.split(/\\n|\s/)).flat()];
}

/** Only the host and the port are taken, so never a credential. */
function patternOf(text: string): string[] {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  const host = url && canonicalHost(url.hostname);
  // With a slash in a password, a URL's parser takes what comes before it for the host.
  if (!host || !/^[\w.:-]+$/.test(host) || /^[^/]*\/\/[^/@]*:[^/@]*\/.*@/.test(text)) return [];
  return [`${host.includes(":") ? `[${host}]` : host}:${url.port || (url.protocol === "https:" ? 443 : 80)}`];
}

/** The package registries that this user's npm and pip are set to use. No request is made. */
export async function findRegistries(): Promise<Registries> {
  const registries: Registries = { hosts: new Map(), notes: [] };
  // An error's text could quote a setting.
  const [npm, pip] = await Promise.all([npmUrls, pipUrls].map((urls) => urls().catch((): string[] => [])));
  for (const [program, urls = []] of [["npm", npm] as const, ["pip", pip] as const]) {
    const patterns = urls.flatMap(patternOf);
    for (const pattern of patterns) if (!registries.hosts.has(pattern)) registries.hosts.set(pattern, program);
    if (patterns.length === 0)
      registries.notes.push(`${program} is missing or names no registry, so none is allowed for it.`);
  }
  return registries;
}
