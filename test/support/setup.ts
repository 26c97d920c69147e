// Every test file runs with a cleared environment, its own home and a fixed seed.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

const home = realpathSync(mkdtempSync(join(tmpdir(), "gv-home-")));
const seed = Number(process.env.SEED ?? 20270103);

for (const name of Object.keys(process.env)) {
  if (name !== "PATH" && !name.startsWith("VITEST")) delete process.env[name];
}
process.env.HOME = home;
fc.configureGlobal({ seed });

afterAll(() => rmSync(home, { recursive: true, force: true }));
