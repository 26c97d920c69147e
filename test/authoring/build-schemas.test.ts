import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchemas } from "../../src/authoring/build/json-schemas.js";

const POLICIES = new URL("../../policies/", import.meta.url);
const read = (name) => readFileSync(new URL(name, POLICIES), "utf8");
const published = (name) => JSON.parse(read(`schemas/${name}`));

/** By OPA's validator, which shares no code with zod. */
function validity(name, texts) {
  const input = JSON.stringify({
    schema: published(name),
    documents: texts.map((text) => parse(text, { merge: true })),
  });
  const query = "[ok | some document in input.documents; [ok, _] := json.match_schema(document, input.schema)]";
  const args = ["eval", "--stdin-input", "--strict-builtin-errors", "--format=raw", query];
  return JSON.parse(execFileSync("opa", args, { input, encoding: "utf8" }));
}

function shipped(pattern) {
  const names = readdirSync(POLICIES, { recursive: true }).filter((name) => pattern.test(name));
  expect(names.length).toBeGreaterThan(12);
  return names.map(read);
}

test.each(Object.entries(jsonSchemas()))("%s is what `node scripts/generate-schemas.mjs` writes", (name, schema) => {
  expect(published(name)).toEqual(schema);
});

test.each([
  [
    "guardrails.json",
    () => [...shipped(/guardrails\.yaml$/), "x-a: &a [b]\nnetwork:\nfilesystem: { deny: [*a, c], allow: }"],
    ["comands: {}", "commands: { allow: git }", "limits: { cpus: 0 }"],
  ],
  [
    "scenarios.json",
    () => [...shipped(/\.test\.yaml$/), "defaults: { files: { a: } }\ncases:"],
    ["cases: [{ name: a, tool: Bash, input: {}, expect: no }]", "cases: [{ name: a, tool: Bash, input: {} }]"],
  ],
  [
    "programs.json",
    () => ['programs: { deploy: { flags: "-f --force", subcommands: { up: { operands: read } } } }'],
    ["programs: { deploy: { subcommands: { up: { flag: -f } } } }"],
  ],
])("%s accepts good files and refuses bad ones", (name, goodFiles, bad) => {
  const good = goodFiles();
  expect(validity(name, [...good, ...bad])).toEqual([...good.map(() => true), ...bad.map(() => false)]);
});
