import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { analyzeCommand } from "../../../src/analysis/analyze.js";
import { ROLES, SYNTAXES } from "../../../src/analysis/programs/entry.js";
import { programEntriesSchema } from "../../../src/analysis/programs/entry-schema.js";
import { optionList, wordsOf } from "../../../src/analysis/programs/notation.js";
import { compileEntry } from "../../../src/analysis/programs/program-table.js";
import { QUIRKS } from "../../../src/analysis/programs/quirks/all.js";
import { BUILT_IN_PROGRAMS } from "../../../src/analysis/programs/table/all.js";
import { surroundings } from "../support.js";
import { canonicalOf, effectsOf, PROJECT } from "./summary.js";

const MANUAL = readFileSync(new URL("../../../docs/programs.md", import.meta.url), "utf8");
const NAMES = Object.keys(BUILT_IN_PROGRAMS).flatMap(wordsOf);

function walk(entries, path = [], parent = undefined, root = undefined) {
  return Object.entries(entries).flatMap(([key, entry]) => {
    const grammar = compileEntry(entry, parent);
    const here = { path: [...path, wordsOf(key)[0]], entry, grammar, root: root ?? grammar };
    return [here, ...walk(entry.subcommands ?? {}, here.path, grammar, here.root)];
  });
}

const ENTRIES = walk(BUILT_IN_PROGRAMS);
const repeated = (words) => words.filter((word, i) => words.indexOf(word) !== i);
const faults = (find) => ENTRIES.flatMap((each) => find(each).map((fault) => `${each.path.join(" ")}: ${fault}`));

describe("the built-in table", () => {
  test("passes the schema that a policy's entries pass", () => {
    expect(programEntriesSchema.parse(BUILT_IN_PROGRAMS)).toEqual(BUILT_IN_PROGRAMS);
  });

  test("gives no name or spelling two meanings", () => {
    expect(repeated(NAMES)).toEqual([]);
    const twice = faults(({ entry }) => {
      const lists = [entry.flags ?? "", ...Object.values(entry.options ?? {})];
      const spellings = lists.flatMap(optionList).flatMap((option) => option.spellings);
      return [...repeated(spellings), ...repeated(Object.keys(entry.subcommands ?? {}).flatMap(wordsOf))];
    });
    expect(twice).toEqual([]);
  });

  test("names options in `when` as the facts do", () => {
    const misnamed = faults(({ grammar }) =>
      grammar.when
        .flatMap((each) => each.options)
        .filter(
          (name) => ((grammar.options.get(`-${name}`) ?? grammar.options.get(`--${name}`))?.name ?? name) !== name,
        ),
    );
    expect(misnamed).toEqual([]);
  });

  test("points every `same` at a listed subcommand", () => {
    const lost = faults(({ entry, root }) =>
      wordsOf(entry.same ?? "").reduce((at, word) => at?.subcommand?.(word)?.grammar, root) ? [] : [entry.same],
    );
    expect(lost).toEqual([]);
  });

  test("has an entry for every program with a quirk", () => {
    expect([...QUIRKS.keys()].filter((name) => !NAMES.includes(name))).toEqual([]);
  });

  test("reads any mix of an entry's options and odd words as that program", () => {
    const where = surroundings(PROJECT);
    const odd = ["''", "-", "--", "$A", '"$A"', '"-$A"', "a:b", "a=b", "@", ".", "/", "https://a.test", "constructor"];
    const commands = fc.constantFrom(...ENTRIES).chain(({ path, grammar }) => {
      const options = [...grammar.options.keys()].map((spelling) => `'${spelling}'`);
      const word = fc.oneof(fc.constantFrom(...odd), fc.constantFrom("-x", ...options));
      return fc.array(word, { maxLength: 6 }).map((words) => [...path, ...words]);
    });
    fc.assert(
      fc.property(commands, (words) => {
        const { commands, unknown } = analyzeCommand(`env ${words.join(" ")}`, where);
        // A word that is run as shell code may be broken, and then the whole command is refused.
        expect(commands[1]?.program ?? unknown[0].kind).toBeOneOf([words[0], "syntax"]);
      }),
      { numRuns: 2000 },
    );
  });

  test("is in the manual, with every role and syntax", () => {
    expect([...NAMES, ...ROLES, ...SYNTAXES].filter((name) => !MANUAL.includes(`\`${name}\``))).toEqual([]);
  });
});

describe("a policy's own entries", () => {
  test("read as the manual's example says", () => {
    const programs = programEntriesSchema.parse(parse(/```yaml\n(.*?)```/s.exec(MANUAL)[1]).programs);
    expect(canonicalOf("shipit -feprod up build", { programs })).toBe("shipit deploy --env=prod --force build");
    expect(effectsOf("shipit up --server ci.test config", { programs })).toBe(
      "read config/**; read config/secrets; ci.test:8443",
    );
  });

  test("replace a built-in entry", () => {
    expect(effectsOf("cat a", { programs: { cat: { operands: "write" } } })).toBe("write a");
  });

  test("may say that options stand for each other", () => {
    expect(canonicalOf("tool -a", { programs: { tool: { means: { "-a": "-b", "-b": "-a" } } } })).toBe("tool --b");
  });

  test.each([
    [{ operand: "read" }, 'Unrecognized key: "operand"'],
    [{ operands: "reed..." }, '"reed" is not a role'],
    [{ operands: "read... write..." }, "only one role may repeat"],
    [{ options: { reed: "-f" } }, '"reed" is not a role'],
    [{ flags: "force" }, '"force" is not an option'],
    [{ when: { "--force": "read" } }, "without dashes"],
    [{ syntax: ["gnu"] }, "Invalid option"],
    [{ port: 70000 }, "Too big"],
    [{ subcommands: { up: { when: { force: "reed" } } } }, '"reed" is not a role'],
  ])("are refused when they hold %j", (entry, message) => {
    const { error } = programEntriesSchema.safeParse({ tool: entry });
    expect(error.issues.map((issue) => issue.message)).toEqual([expect.stringContaining(message)]);
  });
});
