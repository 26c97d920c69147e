// The contract on bubblewrap, as a user who is not root and so has no right to make cgroups.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { sessionsOf } from "../support/sessions.js";
import { sandboxContract } from "./contract/suite.js";

const UNUSED_ID = 54321;

// The checkout may lie where only root can look.
const copy = mkdtempSync(join(tmpdir(), "gv-copy-"));
for (const part of [
  "package.json",
  "policies",
  "dist",
  "node_modules/node-pty/package.json",
  "node_modules/node-pty/lib",
  "node_modules/node-pty/build/Release/pty.node",
])
  cpSync(part, join(copy, part), { recursive: true, dereference: true });
await build({
  entryPoints: ["src/index.ts"],
  outfile: join(copy, "library.js"),
  bundle: true,
  platform: "node",
  format: "esm",
  external: ["../sandbox/docker/backend.js"],
  banner: { js: 'import { createRequire as from } from "node:module"; const require = from(import.meta.url);' },
});
const { createGateway } = await import(join(copy, "library.js"));
afterAll(() => rmSync(copy, { recursive: true, force: true }));

if (process.getuid() === 0) {
  execFileSync("chown", ["-R", `${UNUSED_ID}:${UNUSED_ID}`, copy, process.env.HOME]);
  process.chdir(copy);
  process.setgroups([]);
  process.setgid(UNUSED_ID);
  process.setuid(UNUSED_ID);
}
const open = sessionsOf(createGateway);

test("the user is not root", async () => {
  const { bash } = await open();
  expect(Number((await bash("id -u")).output)).toBeGreaterThan(0);
});

sandboxContract(open, { liveMasks: true });
