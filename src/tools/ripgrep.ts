import { quote } from "shell-quote";
import { RunnerError } from "../sandbox/link.js";
import type { Outcome, ToolContext } from "./tool.js";

const MAX_RECORD_BYTES = 64 * 1024;
const MAX_ERROR_BYTES = 4096;
const NOT_INSTALLED = 127;

export interface Search {
  args: readonly string[];
  /** The folder or file to search. Globs are relative to it. */
  target: string;
  /** Records hold text after the path. */
  withText: boolean;
  limit: number;
  /** Turns what follows a record's path into the end of its line. */
  suffix?(text: string): string;
}

/** Runs ripgrep in the sandbox, and prints its records, but for those of denied files. */
export async function ripgrep(
  { args, target, withText, limit, suffix }: Search,
  context: ToolContext,
): Promise<Outcome> {
  const argv = ["rg", "--no-config", "--hidden", "--null", "--no-heading", "--with-filename", ...args, "--glob=!.git"];
  const command = `cd ${quote([target])} 2>&-; exec ${quote([...argv, "--", target])}`;
  const enough = new AbortController();
  const stop = (): void => enough.abort();
  const found: { path: string; line: string }[] = [];
  let [pending, errors] = [Buffer.alloc(0), ""];

  function take(chunk: Buffer, stream: 1 | 2): undefined {
    if (stream === 2) errors = (errors + chunk).slice(0, MAX_ERROR_BYTES);
    else pending = Buffer.concat([pending, chunk]);
    while (!enough.signal.aborted) {
      const pathEnd = pending.indexOf(0);
      const end = pathEnd >= 0 && withText ? pending.indexOf("\n", pathEnd) : pathEnd;
      if (end < 0) break;
      const path = pending.toString("utf8", 0, pathEnd);
      const shown = path.startsWith(`${context.cwd}/`) ? path.slice(context.cwd.length + 1) : path;
      const text = pending.toString("utf8", pathEnd + 1, end);
      if (!context.isHidden(path)) found.push({ path, line: `${shown}${withText ? suffix?.(text) : ""}\n` });
      pending = pending.subarray(end + 1);
      if (found.length > limit) stop();
    }
    if (pending.length > MAX_RECORD_BYTES) pending = Buffer.alloc(0);
  }

  context.signal.addEventListener("abort", stop);
  const options = { command, cwd: "/", timeoutMs: context.maxTimeMs, signal: enough.signal, onOutput: take };
  const exit = await context
    .sandbox((bench) => bench.run(options))
    .finally(() => context.signal.removeEventListener("abort", stop));
  if (exit.code === NOT_INSTALLED) throw new RunnerError("ripgrep (rg) is not installed; see `gvagent doctor`");
  if (
    exit.code === 2 &&
    found.length === 0 &&
    !errors.startsWith("No files were searched") &&
    !errors.startsWith("rg: No files")
  )
    throw new RunnerError(errors.trim());

  const sorted = found.slice(0, limit).sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  context.print(sorted.map(({ line }) => line).join("") || "No matches");
  if (found.length > limit) context.note(`only ${limit} of the results are shown; narrow the search`);
  return { isError: exit.limit === "time", limit: exit.limit };
}
