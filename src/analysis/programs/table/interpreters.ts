import type { ProgramEntries } from "../entry.js";

export const INTERPRETERS: ProgramEntries = {
  "sh bash dash zsh ksh mksh ash rbash fish csh tcsh": {
    syntax: ["ordered"],
    flags: "-c, -s",
    options: { text: "-o, -O", read: "--rcfile --init-file" },
    operands: "text guess...",
    when: { c: "text..." },
  },
  node: {
    syntax: ["ordered"],
    options: { text: "-e --eval, -p --print", guess: "-r --require, --import" },
    operands: "read guess...",
    when: { eval: "guess...", print: "guess..." },
  },
  python: {
    syntax: ["ordered"],
    options: { text: "-c, -W, -X", module: "-m" },
    operands: "read guess...",
    when: { c: "guess..." },
  },
};
