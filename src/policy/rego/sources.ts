import { isAbsolute, posix } from "node:path";
import { RegoError } from "./problems.js";

/** Text by path, relative to the policy folder. */
export type Sources = Record<string, string>;

/** The folder of the modules that gvagent adds, as it appears in opa's messages. */
export const OWN_FOLDER = "(gvagent)";

const MAX_BYTES = 4 * 2 ** 20;

export function isTestFile(path: string): boolean {
  return path.endsWith("_test.rego");
}

/** The `.rego` files in path order, each with Unix line ends and no byte order mark. */
export function regoSources(files: Sources, { tests }: { tests: boolean }): Sources {
  const sources: Sources = {};
  let bytes = 0;
  for (const [given, text] of Object.entries(files)) {
    if (!given.endsWith(".rego") || (isTestFile(given) && !tests)) continue;
    const file = posix.normalize(given);
    const refuse = (message: string) => new RegoError([{ file: given, line: 1, message }]);
    if (isAbsolute(file) || file.startsWith("../")) throw refuse("the path must lie inside the policy folder");
    if (file.startsWith(`${OWN_FOLDER}/`) || file in sources) throw refuse("this path is already taken");
    if (text.includes("\0")) throw refuse("this is not UTF-8 text; save the file as UTF-8");
    bytes += Buffer.byteLength(text);
    if (bytes > MAX_BYTES) throw refuse(`a policy may hold at most ${MAX_BYTES / 2 ** 20} MiB of Rego`);
    sources[file] = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  }
  return Object.fromEntries(Object.entries(sources).sort(([a], [b]) => (a < b ? -1 : 1)));
}
