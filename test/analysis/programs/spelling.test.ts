import fc from "fast-check";
import { expect, test } from "vitest";
import { analyzeCommand } from "../../../src/analysis/analyze.js";
import { surroundings } from "../support.js";
import { canonical, effects, PROJECT } from "./summary.js";

/** Each option is `letter long`, with its value if it takes one. */
const COMMANDS = [
  ["rm", "config src", "r recursive, f force, v verbose"],
  ["cp", "config /tmp/a", "r recursive, f force, S suffix .env"],
  ["grep", "src docs", "r recursive, n line-number, e regexp .env, A after-context 2, f file README.md"],
  ["sed", "README.md", "n quiet, s separate, e expression 1r.env"],
  ["sort", "README.md", "u unique, k key 2, t field-separator /, o output build/a"],
  ["tar -c", "config", "z gzip, v verbose, f file a.tgz, I use-compress-program sudo"],
  ["curl", "https://example.com", "s silent, L location, T upload-file .env, x proxy a.test:1, X request PUT"],
  ["wget", "https://example.com", "q quiet, c continue, O output-document a, U user-agent .env"],
  ["rsync", "config a.test:b", "a archive, v verbose, z compress, e rsh ssh"],
  ["git push", "origin main", "f force, u set-upstream, q quiet, o push-option .env"],
  ["git commit", "src", "a all, s signoff, m message .env, F file README.md"],
  ["git branch", "old", "d delete, f force, q quiet"],
  ["git clean", "build", "f force, q quiet, e exclude .env"],
  ["gh pr merge", "1", "s squash, d delete-branch, R repo o/r, b body .env"],
  ["kubectl delete", "pod a", "A all-namespaces, n namespace prod, l selector a, f filename README.md"],
  ["pip install", "a", "U upgrade, q quiet, r requirement README.md, i index-url https://a.test"],
  ["psql", "app", "q quiet, h host db.test, p port 1, f file README.md"],
].map(([name, operands, options]) => ({
  name,
  operands: operands.split(" "),
  options: options.split(", ").map((option) => option.split(" ")),
}));

const FORMS = ["short", "attached", "bundled", "long", "equals"];

function spell({ name, operands }, choices, split) {
  const groups = [];
  let bundle = false;
  for (const [[letter, long, value], form] of choices) {
    const short = form !== "long" && form !== "equals";
    const start = short ? `${form === "bundled" && bundle ? groups.pop() : "-"}${letter}` : `--${long}`;
    groups.push(value ? start + ({ attached: "", equals: "=" }[form] ?? " ") + value : start);
    bundle = short && !value;
  }
  return [name, ...groups.slice(0, split), ...operands, ...groups.slice(split)].join(" ");
}

test.each(COMMANDS)("option order, bundling and long forms do not change the facts of $name", (command) => {
  const where = surroundings(PROJECT);
  function meaning(text) {
    const facts = analyzeCommand(text, where);
    return [canonical(facts.commands[0]), effects(facts).split("; ").sort()];
  }
  const { options } = command;
  const forms = fc.array(fc.constantFrom(...FORMS), { minLength: options.length, maxLength: options.length });
  fc.assert(
    fc.property(fc.shuffledSubarray(options), forms, fc.nat(options.length), (chosen, picked, split) => {
      const plain = options.filter((option) => chosen.includes(option)).map((option) => [option, "long"]);
      const varied = chosen.map((option, i) => [option, picked[i]]);
      expect(meaning(spell(command, varied, split))).toEqual(meaning(spell(command, plain, options.length)));
    }),
  );
});
