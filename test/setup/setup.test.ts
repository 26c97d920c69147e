import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ensureNodeModules, stalePackage } from "../../scripts/setup/node-modules.mjs";
import { isPresent } from "../../scripts/setup/programs.mjs";
import { downloadChecked } from "../../scripts/setup/tools.mjs";
import { tempFolder } from "../support/folders.js";

const SETUP = fileURLToPath(new URL("../../scripts/setup.mjs", import.meta.url));
const lock = (packages) => JSON.stringify({ packages });
const LOCKED = lock({
  "": { version: "0.1.0" },
  "node_modules/a": { version: "2.0.0" },
  "node_modules/for-another-system": { version: "1.0.0", optional: true },
});

function setup(args, env) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [SETUP, ...args], { encoding: "utf8", env });
  return { status, stdout, stderr };
}

test("with nothing missing it does and says nothing", () => {
  expect(setup([])).toEqual({ status: 0, stdout: "", stderr: "" });
});

test("without apt it names the packages for each system", () => {
  const { status, stderr } = setup([], { PATH: tempFolder() });
  expect(status).toBe(2);
  expect(stderr).toMatch(/apt-get install .*ripgrep git.*\n {2}Fedora: .*\n {2}Arch: .*\n {2}Alpine: /);
});

test("a misspelt flag is an error", () => {
  expect(setup(["--tests"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--tests") });
});

test("a program of another version counts as missing", () => {
  expect(["1.17.0", "1.17"].map((version) => isPresent({ program: "opa", version }))).toEqual([true, false]);
});

test.each([
  [undefined, "node_modules/a"],
  ["1.0.0", "node_modules/a"],
  ["2.0.0", undefined],
])("with version %s installed, the stale package is %s", (version, stale) => {
  const installed = version && { "node_modules/.package-lock.json": lock({ "node_modules/a": { version } }) };
  expect(stalePackage(tempFolder({ "package-lock.json": LOCKED, ...installed }))).toBe(stale);
});

test("a linked node_modules is never reinstalled", () => {
  const shared = tempFolder({ kept: "" });
  const project = tempFolder({ "package-lock.json": LOCKED });
  symlinkSync(shared, join(project, "node_modules"));
  expect(() => ensureNodeModules(project)).toThrow(`node_modules is a link to ${shared}`);
  expect(existsSync(join(shared, "kept"))).toBe(true);
});

test("a release is taken only with its published checksum", async () => {
  const sum = `${createHash("sha256").update("whole").digest("hex")}  tool\n`;
  const files = { "/good": "whole", "/good.sha256": sum, "/cut": "who", "/cut.sha256": sum };
  const server = createServer(({ url }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url]));
  onTestFinished(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site = `http://127.0.0.1:${server.address().port}`;
  expect(String(await downloadChecked(`${site}/good`))).toBe("whole");
  await expect(downloadChecked(`${site}/cut`)).rejects.toThrow("not the published one");
  await expect(downloadChecked(`${site}/absent`)).rejects.toThrow("status 404");
});
