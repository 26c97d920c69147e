import fc from "fast-check";
import { expect, test } from "vitest";
import { analyzeCommand } from "../../src/analysis/analyze.js";
import { analyze, surroundings, unknownKinds } from "./support.js";

const MIB = 1024 * 1024;
const refusal = (pattern) => ({
  commands: [],
  files: [],
  network: [],
  unknown: [{ kind: "limit", text: "", reason: expect.stringMatching(pattern) }],
});
const many = (count, each) => Array.from({ length: count }, (_, i) => each(i)).join("");

test("a command may be 1 MiB long, counted in bytes", () => {
  expect(analyze(`: ${"a".repeat(MIB - 2)}`).unknown).toEqual([]);
  expect(analyze(`: ${"é".repeat(MIB / 2)}`)).toEqual(refusal(/1 MiB/));
});

test.each([
  ["a $(", ")"],
  ["{ ", "; }"],
  ["( ", " )"],
  ["if a; then ", "; fi"],
  ["a <(", ")"],
  ["${x:-", "}"],
  ["$[1+", "]"],
  ["{a,", "}"],
  ["eval ", ""],
  ["command ", ""],
  ["nohup ", ""],
])("%j nests 60 deep, and is refused past 64", (open, close) => {
  const nest = (depth) => analyze(`${open.repeat(depth)}a${close.repeat(depth)}`);
  expect(unknownKinds(nest(60))).not.toContain("limit");
  for (const depth of [70, 1000]) expect(nest(depth)).toEqual(refusal(/64 levels/));
});

test("substitutions left open are refused for their depth", () => {
  expect(analyze("a $(".repeat(MIB / 4))).toEqual(refusal(/64 levels/));
});

test.each([
  ["a range", "echo {1..99999999999}"],
  ["a product of braces", `echo ${"{a,b}".repeat(40)}`],
  ["a value that doubles", `x=a; ${"x=$x$x; ".repeat(40)}`],
  ["nested loops", `${"for i in {1..50}; do ".repeat(5)}a${"; done".repeat(5)}`],
  ["calls that double", `${many(40, (i) => `f${i}() { f${i + 1}; f${i + 1}; }; `)}f0`],
  ["a pattern that loops", `ls ${"*/../".repeat(30)}*`],
])("%s is refused past 100,000 words", (_, text) => {
  expect(analyze(text, { files: { "a/x": "", "b/x": "" } })).toEqual(refusal(/100,000 words/));
});

test.each([
  ["a long list", many(20_000, (i) => `cat f${i}\n`), 20_000],
  ["a long pipeline", `${"a|".repeat(20_000)}a`, 20_001],
  ["many variables", `${many(20_000, (i) => `v${i}=a;`)}$v19999`, 1],
  ["many branches", many(5000, (i) => `if a; then v${i}=1; fi\n`), 5000],
  ["a big here-document", `cat > f <<E\n${"text $HOME\n".repeat(90_000)}E`, 1],
  ["a long loop", "for i in {1..10000}; do a $i; done", 10_000],
])("%s is read to its end", (_, text, count) => {
  const { commands, unknown } = analyze(text);
  expect(unknown).toEqual([]);
  expect(commands).toHaveLength(count);
});

test("possibilities that fold together become unknown, not forgotten", () => {
  expect(unknownKinds(analyze(`x=ls; a && x=sudo; ${many(9, (i) => `a && v${i}=1; `)}$x`))).toEqual(["program"]);
});

test("an exported variable that no longer fits is reported", () => {
  expect(unknownKinds(analyze(`export ${many(200, (i) => `v${i}=1 `)}`))).toContain("code");
});

test("any text gives facts whose spans lie inside it", () => {
  const where = surroundings();
  const marks = "$( ) ( ${ } { $(( )) [[ ]] [ ] ` ' \" \\ << <<< < > & | ; , .. = : - * @ ! # ~ / $ a x 1 é";
  const words = "eval cd for in do done case esac if then fi trap declare set printf sh -c f()";
  const token = fc.constantFrom("\n", " ", " ", ...marks.split(" "), ...words.split(" ").map((word) => `${word} `));
  const property = fc.property(fc.array(token, { maxLength: 12, size: "max" }), (tokens) => {
    const text = tokens.join("");
    const spans = Object.values(analyzeCommand(text, where)).flatMap((facts) =>
      facts.map(({ span }) => span ?? [0, 0]),
    );
    return spans.every(([start, end]) => start >= 0 && start <= end && end <= text.length);
  });
  fc.assert(property, { numRuns: 20_000 });
});
