import type { ProgramEntries } from "../entry.js";

export const PACKAGES: ProgramEntries = {
  npm: {
    options: { text: "-w --workspace" },
    subcommands: { "install i add": {}, "run run-script": { operands: "text guess..." }, "test t": {}, publish: {} },
  },
  npx: { flags: "-y --yes", options: { text: "-p --package", script: "-c --call" }, operands: "command" },
};
