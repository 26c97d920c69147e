import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, machine, release, totalmem, type } from "node:os";
import { findProgram } from "../../scripts/setup/programs.mjs";
import { inProject } from "./project.mjs";

const VERSION_ARGUMENTS = {
  bwrap: "--version",
  dockerd: "--version",
  opa: "version",
  rg: "--version",
  curl: "--version",
  openssl: "version",
};

const manifest = (folder) => JSON.parse(readFileSync(inProject(`${folder}/package.json`), "utf8"));

function versionOf(program, argument) {
  const { stdout } = spawnSync(findProgram(program) ?? program, [argument], { env: {}, encoding: "utf8" });
  return /\d+(?:\.\d+)+/.exec(stdout)?.[0] ?? "(missing)";
}

export function describeMachine() {
  const peers = Object.keys(manifest("bench").dependencies);
  return {
    processor: cpus()[0]?.model ?? machine(),
    cores: availableParallelism(),
    memoryGiB: Math.round(totalmem() / 2 ** 30),
    system: `${type()} ${release()} ${machine()}`,
    load: loadavg()[0],
    versions: Object.fromEntries([
      ["gvagent", manifest(".").version],
      ["node", process.versions.node],
      ...peers.map((name) => [name, manifest(`bench/node_modules/${name}`).version]),
      ...Object.entries(VERSION_ARGUMENTS).map(([program, argument]) => [program, versionOf(program, argument)]),
    ]),
  };
}
