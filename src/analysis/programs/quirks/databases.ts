import { dropStart, knownStart } from "../../field.js";
import { addUse, operandsOf } from "../arguments.js";
import { ownWord, type Quirk, type Run } from "../run.js";

/** Redis takes its commands in any letter case. */
export const redis: Quirk = {
  normalize(parsed) {
    const [first] = operandsOf(parsed);
    if (first && !first.field.unknown) first.field = { ...first.field, text: first.field.text.toLowerCase() };
  },
};

/** In each, the groups are: a command that runs a shell, one that reads a file, and the argument. The rest write. */
const PSQL = /(?:^|\s)\\(?:(!)|(?:(ir?|include)|o|out|g|w) )[ \t]*(.+)/g;
const MYSQL = /(?:^|;)\s*(?:(\\!|system )|(\\\. |source )|tee )[ \t]*(.+)/g;
const SQLITE = /^\.(?:(shell|system)|(read|import(?: --\w+)*)|output|once|backup|save) [ \t]*(.+)/gm;

/** A database client has commands of its own that run a shell, or read or write a file. */
function addClientCommands(pattern: RegExp, run: Run): void {
  const { parsed, scope } = run;
  const texts = parsed.uses.filter((use) => use.role === "text").map((use) => use.field);
  for (const field of [...texts, ownWord(scope.stdin.text ?? "", run)]) {
    for (const [, runs, reads, text = ""] of field.text.matchAll(pattern)) {
      const path = /^["']?([^\s"';]*)/.exec(text)?.[1] ?? "";
      const unknown = field.unknown && { prefix: "", many: false };
      if (runs || text.startsWith("|")) addUse(parsed, "script", { ...field, unknown, text: text.replace(/^\|/, "") });
      else if (path !== "stdout") addUse(parsed, reads ? "read" : "write", { ...field, unknown, text: path });
    }
  }
}

export const psql: Quirk = { infer: (run) => addClientCommands(PSQL, run) };

export const mysql: Quirk = { infer: (run) => addClientCommands(MYSQL, run) };

export const sqlite3: Quirk = {
  infer(run) {
    const [first] = operandsOf(run.parsed);
    if (first?.field.text === ":memory:") first.role = "text";
    else if (first && knownStart(first.field).startsWith("file:")) {
      const path = dropStart(first.field, "file:".length);
      first.field = { ...path, text: path.text.split("?", 1)[0] ?? "" };
    }
    addClientCommands(SQLITE, run);
  },
};
