#!/usr/bin/env node
// The bin. It runs main.ts, which the build makes into one script, with V8's code cache: compiling is otherwise most
// of a short run. The cache lies beside the script, so whoever can change the one can already change the other.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
// As modules, these would load all that they export.
const fs: typeof import("node:fs") = require("node:fs");
const { Script }: typeof import("node:vm") = require("node:vm");

const program = require.resolve("./program.cjs");
const command = /^[a-z]{1,12}$/.exec(process.argv[2] ?? "")?.[0] ?? "help";
// V8 checks a cache against its own version and flags, but of the source only its length.
const cacheFile = `${program}.${command}.${process.version}.${fs.statSync(program).ctimeMs}.v8`;
const cachedData = fs.existsSync(cacheFile) ? fs.readFileSync(cacheFile) : undefined;
const script = new Script(fs.readFileSync(program, "latin1"), { filename: program, cachedData });

if (!cachedData) {
  process.once("exit", (code) => {
    const partial = `${cacheFile}.${process.pid}.v8`;
    try {
      fs.accessSync(program, fs.constants.W_OK);
      if (code !== 0) return;
      fs.writeFileSync(partial, script.createCachedData(), { flush: true });
      fs.renameSync(partial, cacheFile);
    } catch {
      // An installation that this user cannot write only starts more slowly.
    }
  });
}
script.runInThisContext()(require, import.meta.url, { exports: {} });
