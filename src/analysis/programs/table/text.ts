import type { ProgramEntries } from "../entry.js";

export const TEXT: ProgramEntries = {
  cat: { operands: "read..." },
  "head tail": { syntax: ["prefixes"], options: { text: "-n --lines, -c --bytes" }, operands: "read..." },
  wc: { operands: "read..." },
  tee: { flags: "-a --append", operands: "write..." },
  sort: { options: { write: "-o --output", text: "-k --key, -t --field-separator" }, operands: "read..." },
  uniq: { operands: "read write" },
  diff: { flags: "-r --recursive", operands: "read..." },
  "echo printf true false test [ date": { operands: "text..." },
  grep: {
    syntax: ["prefixes"],
    flags: "-r -R --recursive",
    options: { text: "-e --regexp, -A, -B, -C, -m, --include, --exclude, --exclude-dir", read: "-f --file" },
    operands: "text read...",
    when: {
      "regexp recursive": "search...",
      "file recursive": "search...",
      regexp: "read...",
      file: "read...",
      recursive: "text search...",
    },
  },
  sed: {
    syntax: ["prefixes"],
    options: { text: "-e --expression", read: "-f --file", "text?": "-i --in-place" },
    operands: "text read...",
    when: {
      "in-place expression": "edit...",
      "in-place file": "edit...",
      "in-place": "text edit...",
      expression: "read...",
      file: "read...",
    },
  },
  "awk gawk mawk nawk": {
    options: { text: "-F --field-separator, -v --assign, -e --source", read: "-f --file" },
    operands: "text read...",
    when: { file: "read...", source: "read..." },
  },
  jq: { options: { "text text": "--arg, --argjson", "text read": "--slurpfile, --rawfile" }, operands: "text read..." },
};
