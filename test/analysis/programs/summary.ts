import { describe, expect, test } from "vitest";
import { analyze, destinations, WORKSPACE } from "../support.js";

const FILES =
  "README.md package.json .env src/app.ts src/util.ts docs/guide.md build/out.js config/secrets/db.txt run.sh";

export const PROJECT = {
  files: Object.fromEntries(FILES.split(" ").map((name) => [name, ""])),
  hidden: [".env", "config/secrets"],
};

const short = (path) => (path === WORKSPACE ? "." : path.replace(`${WORKSPACE}/`, ""));

/** Files (`/**` if recursive), destinations, unknowns (`?kind`) and the commands that are started (`$ argv`). */
export function effects({ commands, files, network, unknown }) {
  return [
    ...files.map(({ access, path, recursive }) => `${access} ${short(path)}${recursive ? "/**" : ""}`),
    ...destinations({ network }),
    ...unknown.filter(({ kind }) => kind !== "argument").map(({ kind }) => `?${kind}`),
    ...commands.filter((each) => "parent" in each).map(({ program, args }) => `$ ${[program, ...args].join(" ")}`),
  ].join("; ");
}

/** A command as a policy sees it: program, subcommand, sorted options, operands. */
export function canonical({ program, subcommand, options, operands }) {
  const named = Object.keys(options)
    .sort()
    .map((name) => `--${[name, ...options[name]].join("=")}`);
  return [program, ...(subcommand ? [subcommand] : []), ...named, ...operands.map(short)].join(" ");
}

export function effectsOf(command, options) {
  return effects(analyze(command, { ...PROJECT, ...options }));
}

/** The canonical form of the innermost command. */
export function canonicalOf(command, options) {
  return canonical(analyze(command, { ...PROJECT, ...options }).commands.at(-1));
}

/** One test for each `[command, expected]`. */
export function examples(title, read, rows) {
  describe(title, () => {
    test.each(rows)("%s", (command, expected) => expect(read(command)).toBe(expected));
  });
}
