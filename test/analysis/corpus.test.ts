// The lines of NL2Bash are parsed and analysed, never run.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { analyzeCommand } from "../../src/analysis/analyze.js";
import { tempFolder } from "../support/folders.js";
import { surroundings } from "./support.js";

const CORPUS = new URL("../../../shared/data/nl2bash.txt", import.meta.url);
const LINES = readFileSync(CORPUS, "utf8").split("\n").filter(Boolean);

function tool(program, args, options) {
  const result = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 29, ...options });
  if (result.error) throw result.error;
  return result;
}

function firstWords(node, found) {
  if (typeof node !== "object" || node === null) return found;
  if (node.Type === "CallExpr" && node.Args?.length) {
    const [{ Pos, Parts }] = node.Args;
    found.push({ ...Pos, name: Parts.length === 1 && Parts[0].Type === "Lit" ? Parts[0].Value : "" });
  }
  if (node.Type === "DeclClause") found.push({ ...node.Pos, name: node.Variant.Value });
  if (node.Type === "LetClause") found.push({ ...node.Pos, name: "let" });
  for (const child of Object.values(node)) firstWords(child, found);
  return found;
}

/** The first word of every command that shfmt finds. Lines that cannot run on into the next share one process. */
function shfmtCommands() {
  const names = LINES.map((_, i) => `${i}.bash`);
  const cwd = tempFolder(Object.fromEntries(names.map((name, i) => [name, LINES[i]])));
  const broken = new Set(tool("shfmt", ["-l", "."], { cwd }).stderr.match(/^\d+\.bash/gm));
  const valid = LINES.filter((_, i) => !broken.has(names[i]));
  const runsOn = (line) => /<<(?!<)|\\$/.test(line.replaceAll("<<<", ""));
  const batches = [valid.filter((line) => !runsOn(line)), ...valid.filter(runsOn).map((line) => [line])];
  return batches.flatMap((lines) => {
    const tree = JSON.parse(tool("shfmt", ["-ln", "bash", "--to-json"], { input: lines.join("\n") }).stdout);
    return firstWords(tree, []).map(({ Line, Col, name }) => {
      const line = lines[Line - 1];
      const before = Buffer.from(line).subarray(0, Col - 1);
      return { line, name, at: before.toString().length };
    });
  });
}

function analyzeAll() {
  const where = surroundings({ files: { "a.txt": "", "src/main.c": "" } });
  return new Map(LINES.map((line) => [line, analyzeCommand(line, where)]));
}

const refusals = ({ unknown }) => unknown.filter(({ kind }) => kind === "syntax" || kind === "limit");

test("no command that shfmt finds is missing from the facts", () => {
  const facts = analyzeAll();
  const expected = shfmtCommands();
  const missing = expected.filter(({ line, name, at }) => {
    const { commands, unknown } = facts.get(line);
    if (commands.length === 0 && refusals({ unknown }).length > 0) return false;
    const plain = /^[\w./[-]+$/.test(name);
    return !commands.some(
      ({ program, span }) => span[0] <= at && at < span[1] && (!plain || program === basename(name)),
    );
  });

  expect(missing).toEqual([]);
  expect(expected.length).toBeGreaterThan(LINES.length);
});

test("a line is refused only if bash refuses it too, or the text that it hands to a shell", () => {
  const refused = [...analyzeAll()].flatMap(([line, facts]) => refusals(facts).map((each) => ({ line, ...each })));
  const accepts = (input) => tool("bash", ["-n"], { input }).status === 0;

  expect(refused.filter(({ kind, line, text }) => kind === "syntax" && accepts(text || line))).toEqual([]);
  expect(refused.length).toBeLessThan(LINES.length / 100);
});
