import type { ProgramEntries } from "../entry.js";

export const WRAPPERS: ProgramEntries = {
  env: {
    syntax: ["prefixes"],
    flags: "-i --ignore-environment",
    options: { text: "-u --unset, -S --split-string", folder: "-C --chdir" },
    operands: "assignment... command",
  },
  sudo: {
    flags: "-s --shell, -i --login",
    options: { text: "-u --user, -g --group", folder: "-D --chdir" },
    operands: "assignment... command",
  },
  timeout: {
    syntax: ["prefixes", "ordered"],
    options: { text: "-k --kill-after, -s --signal" },
    operands: "text command",
  },
  nice: { options: { text: "-n --adjustment" }, operands: "command" },
  "nohup setsid busybox": { operands: "command" },
  watch: {
    syntax: ["ordered"],
    flags: "-x --exec",
    options: { text: "-n --interval" },
    operands: "script...",
    when: { exec: "command" },
  },
  xargs: {
    syntax: ["prefixes"],
    flags: "-0 --null, -r --no-run-if-empty, -t --verbose",
    options: {
      text: "-I, -n --max-args, -L, -P --max-procs, -d --delimiter",
      "text?": "-i --replace",
      read: "-a --arg-file",
    },
    operands: "command",
  },
};
