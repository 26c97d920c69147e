import { fileURLToPath } from "node:url";
import type { Tool as Definition } from "@modelcontextprotocol/sdk/types.js";
import { analyzePath, analyzeUrl, type Surroundings } from "../../../analysis/analyze.js";
import { isNetworkUrl } from "../../../analysis/destinations.js";
import { type Access, type Facts, noFacts } from "../../../analysis/facts.js";
import { InvalidCall } from "../../../tools/call.js";
import { digestOf } from "../../../tools/tool.js";

const MAX_DEPTH = 64;
const MAX_FACTS = 10_000;
const MAX_PATH = 4096;

const wordSet = (text: string): ReadonlySet<string> => new Set(text.split(" "));

/** By the last word of an argument's name, in the singular. */
const PATHS = wordSet(
  "path pathname filepath file filename dir directory directorie folder cwd root source src destination dest dst",
);
const CONTENTS = wordSet("content text body string");
const PROSE = wordSet("message description comment title query pattern glob prompt");
/** By the words of a tool's name. */
const READS = wordSet("read get list search find view show stat describe grep glob");
const WRITES = wordSet("write create edit update set put save add append replace copy download");
const DELETES = wordSet("delete remove rm rmdir unlink");
const MOVES = wordSet("move rename mv");
const ORIGINS = wordSet("source src from old");

function wordsOf(name: string): string[] {
  return name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).flatMap((word) => word.toLowerCase() || []);
}

const nounOf = (key: string): string => wordsOf(key).at(-1)?.replace(/s$/, "") ?? "";

/** A copy of the arguments, with each string replaced by what `change` makes of it and of its field's name. */
function mapStrings(value: unknown, change: (text: string, key: string) => unknown, key = "", depth = 0): unknown {
  if (typeof value === "string") return change(value, key);
  if (typeof value !== "object" || value === null) return value;
  if (depth >= MAX_DEPTH) throw new InvalidCall(`the arguments are nested more than ${MAX_DEPTH} deep`);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, key, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, mapStrings(item, change, name, depth + 1)]),
  );
}

/** A tool that is not known only to read counts as reading and writing. */
function accessesOf({ name, annotations }: Definition, key: string): Access[] {
  const words = wordsOf(name);
  const says = (set: ReadonlySet<string>, among = words): boolean => among.some((word) => set.has(word));
  const changes = says(WRITES) || says(DELETES) || says(MOVES);
  if (!changes && (annotations?.readOnlyHint ?? says(READS))) return ["read"];
  if (says(ORIGINS, wordsOf(key))) return says(MOVES) || says(DELETES) ? ["read", "delete"] : ["read"];
  return says(DELETES) ? ["delete"] : ["read", "write"];
}

function pathIn(text: string, noun: string, { view }: Surroundings): string | undefined {
  if (text === "" || text.length > MAX_PATH) return undefined;
  if (/^file:\S/i.test(text) && URL.canParse(text)) return fileURLToPath(`file://${new URL(text).pathname}`);
  if (PATHS.has(noun) || /^(?:~|\.\.?)\/.*$/.test(text)) return text;
  // Under another name, `/v1/users` is more likely a route than a file.
  const top = /^(\/[^/\n]+).*$/.exec(text)?.[1];
  return top && view.kind(top) !== "missing" ? text : undefined;
}

/** The paths and URLs among a call's arguments. */
export function factsOf(tool: Definition, input: Record<string, unknown>, where: Surroundings): Facts {
  const found = new Map<string, Facts>();
  mapStrings(input, (text, key) => {
    const noun = nounOf(key);
    if (CONTENTS.has(noun) || PROSE.has(noun)) return;
    const url = text.trim().replace(/[\t\r\n]/g, "");
    if (URL.canParse(url) && isNetworkUrl(new URL(url).href)) found.set(url, analyzeUrl(url, where));
    else {
      const path = pathIn(text, noun, where);
      if (!path) return;
      if (path.includes("\0")) throw new InvalidCall(`"${key}" holds a NUL character`);
      const accesses = accessesOf(tool, key);
      found.set(`${accesses} ${path}`, analyzePath(path, accesses, where, accesses.includes("delete")));
    }
    if (found.size > MAX_FACTS) throw new InvalidCall(`the arguments name more than ${MAX_FACTS} paths and URLs`);
  });
  const facts = noFacts();
  for (const { files, network, unknown } of found.values()) {
    facts.files.push(...files);
    facts.network.push(...network);
    facts.unknown.push(...unknown);
  }
  return facts;
}

/** The arguments as Rego sees them and the log stores them: what is written to a file is a hash and a size. */
export function requestOf(input: Record<string, unknown>, { files }: Facts): Record<string, unknown> {
  const writes = files.some(({ access }) => access === "write");
  const change = (text: string, key: string): unknown => (CONTENTS.has(nounOf(key)) ? digestOf(text) : text);
  return writes ? (mapStrings(input, change) as Record<string, unknown>) : input;
}
