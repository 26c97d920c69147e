import type { ProgramEntries } from "../entry.js";

export const FILES: ProgramEntries = {
  rm: {
    syntax: ["prefixes"],
    flags: "-r -R --recursive, -f --force, -d --dir, -v --verbose, --no-preserve-root",
    operands: "delete...",
    when: { recursive: "remove..." },
  },
  cp: {
    syntax: ["prefixes"],
    flags: "-r -R --recursive, -a --archive, -f --force",
    means: { "--archive": "--recursive" },
    options: { into: "-t --target-directory", text: "-S --suffix" },
    operands: "read... into",
    when: { "recursive target-directory": "copy...", "target-directory": "read...", recursive: "copy... into" },
  },
  mv: {
    syntax: ["prefixes"],
    flags: "-f --force",
    options: { into: "-t --target-directory", text: "-S --suffix" },
    operands: "move... into",
    when: { "target-directory": "move..." },
  },
  ln: {
    syntax: ["prefixes"],
    flags: "-s --symbolic, -r --relative, -f --force",
    options: { into: "-t --target-directory" },
    operands: "read... into",
    when: { symbolic: "text... into" },
  },
  mkdir: { syntax: ["prefixes"], flags: "-p --parents", options: { mode: "-m --mode" }, operands: "create-folder..." },
  touch: { syntax: ["prefixes"], options: { text: "-d --date, -t", read: "-r --reference" }, operands: "write..." },
  chmod: {
    syntax: ["prefixes"],
    flags: "-R --recursive",
    options: { read: "--reference" },
    operands: "mode write...",
    when: { "reference recursive": "change...", reference: "write...", recursive: "mode change..." },
  },
  ls: {
    syntax: ["prefixes"],
    flags: "-R --recursive",
    options: { text: "-I --ignore, -w --width", "text?": "--color" },
    operands: "read...=.",
  },
  find: {
    syntax: ["single-dash"],
    flags: "-delete, -print, -print0",
    options: {
      text: "-name, -iname, -path, -type, -maxdepth, -mindepth, -printf, -mtime, -size",
      exec: "-exec, -execdir, -ok, -okdir",
    },
    operands: "search...=.",
    when: { delete: "prune...=." },
  },
};
