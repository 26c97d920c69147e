import { dropStart, knownStart } from "../../field.js";
import { addUse, operandsOf } from "../arguments.js";
import type { Quirk } from "../run.js";

/** Redis takes its commands in any letter case. */
export const redis: Quirk = {
  normalize(parsed) {
    const [first] = operandsOf(parsed);
    if (first && !first.field.unknown) first.field = { ...first.field, text: first.field.text.toLowerCase() };
  },
};

const CLIENT_COMMAND =
  /^[ \t]*(?:(\\!|\.shell |\.system |system )|(\\i |\\ir |\\include |\.read |\.import (?:--\w+ )*|source )|\\o |\\out |\.output |\.once )[ \t]*(.+)/gm;

/** `psql`, `mysql` and `sqlite3` have commands of their own that run a shell, or read or write a file. */
export const sqlClient: Quirk = {
  infer({ parsed, scope: { stdin }, argv }) {
    const [first] = operandsOf(parsed);
    if (first?.field.text === ":memory:") first.role = "text";
    else if (first?.role === "edit" && knownStart(first.field).startsWith("file:"))
      first.field = { ...dropStart(first.field, 5), text: first.field.text.slice(5).split("?", 1)[0] ?? "" };
    const input = { text: stdin.text ?? "", span: argv[0]?.span ?? ([0, 0] as const) };
    for (const field of [...parsed.uses.filter((use) => use.role === "text").map((use) => use.field), input]) {
      for (const [, runs, reads, text = ""] of field.text.matchAll(CLIENT_COMMAND)) {
        const path = /^["']?([^\s"';]*)/.exec(text)?.[1] ?? "";
        if (runs || text.startsWith("|")) addUse(parsed, "script", { ...field, text: text.replace(/^\|/, "") });
        else if (path !== "stdout") addUse(parsed, reads ? "read" : "write", { ...field, text: path });
      }
    }
  },
};
