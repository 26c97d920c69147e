import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createGateway } from "../../src/index.js";
import { tempFolder } from "../support/folders.js";
import { sessionsOf } from "../support/sessions.js";
import { sandboxContract } from "./contract/suite.js";

const open = sessionsOf(createGateway);

sandboxContract(open, { liveMasks: true });

test("a thousand denied files are all masked", async () => {
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`d${i % 100}/k ${i}.pem`, "hunter2\n"]));
  const { script } = await open({ files });
  expect((await script("cat */*.pem | sort | uniq -c")).output).toMatch(/^ *1000 # Hidden.*\n$/);
});

test("a name that is not UTF-8 is no obstacle, unless a denied file has it in its path", async () => {
  const { script, workspace } = await open();
  const folder = Buffer.from(`${workspace}/caf\xe9`, "latin1");
  mkdirSync(folder);
  expect((await script("ls | wc -l")).output).toBe("1\n");
  writeFileSync(Buffer.concat([folder, Buffer.from("/.env")]), "hunter2");
  expect(await script("cat */.env")).toMatchObject({ status: "failed", output: expect.stringContaining("not UTF-8") });
});

test("a workspace that is named through a link has that path inside too", async () => {
  const workspace = join(tempFolder(), "link");
  symlinkSync(tempFolder({ a: "found", ".env": "" }), workspace);
  const { bash } = await open({ workspace });
  expect([(await bash(`cat ${workspace}/a`)).output, (await bash(`touch ${workspace}/.envrc`)).status]).toEqual([
    "found",
    "refused",
  ]);
});

test("a file can be renamed into a folder that holds a denied one", async () => {
  const { bash, read } = await open({ files: { a: "moved", "sub/.env": "" } });
  await bash(`node -e 'require("fs").renameSync("a", "sub/a")'`);
  expect(read("sub/a")).toBe("moved");
});

test("a program that a call plants on the host's PATH is never run by the gateway", async () => {
  const { workspace, gateway } = await open();
  const { PATH } = process.env;
  mkdirSync(join(workspace, "bin"));
  process.env.PATH = `${workspace}/bin:${PATH}`;
  const session = await gateway.openSession({ workspace }).finally(() => Object.assign(process.env, { PATH }));
  const run = (command) => session.call({ tool: "Bash", input: { command } });
  await run(
    `for name in git nsenter mount mv; do printf '#!/bin/sh\\n: > %s/ran\\n' "$PWD" > bin/$name; chmod +x bin/$name; done`,
  );
  await run(`node -e 'for (const name of ["a.pem", ".envrc"]) require("fs").writeFileSync(name, "")'`);
  expect((await run("ls -A")).output).toBe("a.pem\nbin\n");
});
