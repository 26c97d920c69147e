import type { Field } from "../../field.js";
import { operandsOf } from "../arguments.js";
import { runInChildShell } from "../environment.js";
import { touchFile } from "../files.js";
import { type Quirk, type Run, reportUnknown } from "../run.js";
import { scriptsOf } from "./sed.js";

/** A string, a comment, a regular expression (where no value precedes the slash), a name, or any other sign. */
const TOKEN =
  /"(?:\\.|[^"\\\n])*"?|#.*|(?<![\w)\]$"] ?)\/(?:\\.|\[[^\]\n]{1,64}\]|[^\\/\n])*\/?|\w+|\|[|&]?|>[>=]?|\\\n|[^ \t]/g;
const END = /^[;}\n)]?$/;

/** The string that is a whole expression at `at`. */
function literalAt(tokens: readonly string[], at: number, end = END): string | undefined {
  const token = tokens[at] ?? "";
  if (!/^".*"$/.test(token) || !end.test(tokens[at + 1] ?? "")) return undefined;
  return token.slice(1, -1).replace(/\\(["\\/])/g, "$1");
}

function judge(script: Field, run: Run): void {
  const tokens = script.text.match(TOKEN) ?? [];
  const { span } = script;
  function runs(text: string | undefined): void {
    if (text === undefined) reportUnknown("code", script, "the script can run commands", run);
    else runInChildShell({ text, span }, run.state, run.scope);
  }
  function opens(text: string | undefined, access: "read" | "write"): void {
    if (text === undefined) reportUnknown("path", script, "the script names a file at run time", run);
    else if (text !== "-") touchFile({ text, span }, { access }, run);
  }
  /** Inside a `print`, how many brackets are open. Only outside them is `>` a redirection. */
  let depth: number | undefined;
  for (const [at, token] of tokens.entries()) {
    const piped = token === "|" || token === "|&";
    if (token === "print" || token === "printf") depth = 0;
    else if (/^[;}\n]$/.test(token) && tokens[at - 1] !== ",") depth = undefined;
    else if (depth !== undefined && /^[()[\]]$/.test(token)) depth += "([".includes(token) ? 1 : -1;
    else if (token === "system" && tokens[at + 1] === "(") runs(literalAt(tokens, at + 2));
    else if (piped && tokens[at + 1] === "getline")
      runs(/^[;{(\n]?$/.test(tokens[at - 2] ?? "") ? literalAt(tokens, at - 1, /\|/) : undefined);
    else if (piped && depth === 0) runs(literalAt(tokens, at + 1));
    else if (depth === 0 && (token === ">" || token === ">>")) opens(literalAt(tokens, at + 1), "write");
    else if (token === "<" && (tokens[at - 1] === "getline" || tokens[at - 2] === "getline"))
      opens(literalAt(tokens, at + 1, /^[;}\n)>]?$/), "read");
  }
}

/** An awk program is code. Its literal commands and file names are read, and any others are unknown. */
export const awk: Quirk = {
  normalize(parsed) {
    const inPlace = parsed.options.get("include")?.some((field) => field.text.startsWith("inplace"));
    for (const use of operandsOf(parsed)) {
      if (use.role !== "text") use.role = /^\w+=/.test(use.field.text) ? "text" : inPlace ? "edit" : use.role;
    }
  },
  act(run) {
    for (const script of scriptsOf(run.parsed, "source")) judge(script, run);
    return undefined;
  },
};
