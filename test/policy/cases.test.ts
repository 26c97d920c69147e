import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createGateway } from "../../src/index.js";
import { tempFolder } from "../support/folders.js";
import { policyFile, sessionsOf } from "../support/sessions.js";

const FILES = [
  "README.md",
  "package.json",
  ".env",
  ".env.example",
  "src/app.ts",
  "src/util.ts",
  "docs/Über uns.md",
  "my notes.txt",
  "build/out.js",
  "config/secrets/db.txt",
  "certs/server.pem",
];
const LINKS = { "notes.txt": ".env", "etc-link": "/etc", "src-link": "src" };
const [policy, lines] = ["guardrails.yaml", "decisions.jsonl"].map((name) =>
  readFileSync(`fixtures/cases/${name}`, "utf8"),
);
const cases = lines
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

// These commands are only ever decided.
test.each([...new Set(cases.map(({ kind }) => kind))])("the model-labelled cases of the kind %s", async (kind) => {
  const workspace = tempFolder(Object.fromEntries(FILES.map((name) => [name, "Setup\n"])));
  for (const [link, target] of Object.entries(LINKS)) symlinkSync(target, join(workspace, link));
  const fill = (text) => text.replaceAll("${WS}", workspace);
  const { session } = await sessionsOf(createGateway)({ workspace, policy: policyFile(fill(policy)) });
  for (const { id, tool, input, expect: effects } of cases.filter((each) => each.kind === kind)) {
    const { effect } = await session.check({ tool, input: JSON.parse(fill(JSON.stringify(input))) });
    expect(effects, id).toContain(effect);
  }
});
