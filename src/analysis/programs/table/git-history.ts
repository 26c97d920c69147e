import type { ProgramEntries, ProgramEntry } from "../entry.js";

const REVISIONS: ProgramEntry = {
  syntax: ["exact"],
  flags: "-p -u --patch, -s --no-patch, -i --regexp-ignore-case, -w --ignore-all-space, --cached --staged",
  options: {
    text: `-n --max-count -NUM, -S, -G, -L, -I --ignore-matching-lines, --since --after, --until --before,
      --decorate-refs, --decorate-refs-exclude, --skip, --since-as-filter, --author, --committer, --grep-reflog,
      --grep, --min-parents, --max-parents, --glob, --exclude, --exclude-hidden, --encoding, --date, --diff-merges,
      --output-indicator-new, --output-indicator-old, --output-indicator-context, --anchored, --diff-algorithm,
      --color-moved-ws, --word-diff-regex, --ws-error-highlight, --diff-filter, --find-object, --skip-to, --rotate-to,
      --inter-hunk-context, --src-prefix, --dst-prefix, --line-prefix`,
    "text?": `-U --unified, -M --find-renames, -C --find-copies, -B --break-rewrites, -X --dirstat, -l,
      --format --pretty, --expand-tabs, --decorate, --branches, --tags, --remotes, --ancestry-path, --no-walk, --notes,
      --show-notes, --show-linear-break, --stat, --dirstat-by-file, --submodule, --color, --color-moved, --word-diff,
      --color-words, --abbrev, --relative, --ignore-submodules`,
    read: "-O",
    write: "--output",
  },
  operands: "revision... -- read...",
};

export const GIT_HISTORY: ProgramEntries = {
  log: REVISIONS,
  show: REVISIONS,
  diff: { ...REVISIONS, when: { "no-index": "search..." } },
  whatchanged: REVISIONS,
  "rev-list": REVISIONS,
  "diff-tree": REVISIONS,
  "diff-index": REVISIONS,
  "diff-files": REVISIONS,
  "range-diff": REVISIONS,
  shortlog: {
    syntax: ["exact"],
    flags: "-n --numbered, -s --summary, -e --email",
    options: { text: "--since --after, --until --before, --author, --grep, --group" },
    operands: "revision... -- read...",
  },
  "blame annotate": {
    syntax: ["exact"],
    flags: "-f --show-name, -n --show-number, -p --porcelain, -e --show-email",
    options: {
      read: "--contents, --ignore-revs-file, -S",
      text: "--since, --date, --diff-algorithm, --ignore-rev, -L",
      "text?": "-C, -M, --abbrev",
    },
    operands: "revision... -- read...",
  },
  grep: {
    flags: `--cached, --no-index, --index, --untracked, --exclude-standard, --recurse-submodules, -v --invert-match,
      -i --ignore-case, -w --word-regexp, -a --text, -I, --textconv, -r --recursive, -E --extended-regexp,
      -G --basic-regexp, -F --fixed-strings, -P --perl-regexp, -n --line-number, --column, -H, --full-name,
      -l --files-with-matches, --name-only, -L --files-without-match, -z --null, -o --only-matching, -c --count,
      --break, --heading, -p --show-function, -W --function-context, --and, --or, --not, -q --quiet, --all-match,
      --ext-grep`,
    options: {
      read: "-f",
      "script?": "-O --open-files-in-pager",
      text: "-C --context -NUM, --max-depth, -B --before-context, -A --after-context, --threads, -e, -m --max-count",
      "text?": "--color",
    },
    operands: "text revision... -- read...",
    when: { e: "revision... -- read...", f: "revision... -- read..." },
  },
  "cat-file": {
    flags: `-e, -p, -t, -s, --allow-unknown-type, --use-mailmap, --mailmap, -z, -Z, --batch-all-objects, --buffer,
      --follow-symlinks, --unordered, --textconv, --filters`,
    options: { text: "--path, --filter", "text?": "--batch, --batch-check, --batch-command" },
    operands: "revision...",
  },
  difftool: {
    syntax: ["exact"],
    flags: "-g --gui, -d --dir-diff, -y --no-prompt",
    options: { script: "-x --extcmd", text: "-t --tool" },
    operands: "revision... -- read...",
  },
  "format-patch": {
    syntax: ["exact"],
    flags: "-n --numbered, -N --no-numbered, -s --signoff, -k --keep-subject, -p --no-stat, -q --quiet",
    options: {
      "create-folder": "-o --output-directory",
      read: "--signature-file, --description-file",
      text: `--commit-list-format, --suffix, --start-number, -v --reroll-count, --filename-max-length,
        --cover-from-description, --subject-prefix, --add-header, --to, --cc, --in-reply-to, --signature, --base,
        --interdiff, --range-diff, --creation-factor`,
      "text?": "--rfc, --from, --attach, --inline, --thread",
    },
    operands: "revision... -- read...",
  },
  archive: {
    syntax: ["exact"],
    flags: "-v --verbose, -l --list",
    options: {
      write: "-o --output",
      read: "--add-file",
      repository: "--remote",
      script: "--exec",
      text: "--format, --prefix, --add-virtual-file, --mtime",
    },
    operands: "text read...",
  },
  bundle: {
    subcommands: {
      create: { operands: "write text..." },
      verify: { operands: "read" },
      unbundle: { operands: "read text..." },
    },
  },
  status: {
    flags: `-v --verbose, -s --short, -b --branch, --show-stash, --ahead-behind, --long, -z --null, --no-renames,
      --renames`,
    options: {
      "text?": "--porcelain, -u --untracked-files, --ignored, --ignore-submodules, --column, -M --find-renames",
    },
    operands: "text...",
  },
  describe: {
    flags: "--contains, --debug, --all, --tags, --long, --first-parent, --exact-match, --always",
    options: { "text?": "--abbrev, --dirty, --broken", text: "--candidates, --match, --exclude" },
    operands: "text...",
  },
  "ls-files": {
    flags: `-z, -t, -v, -f, -c --cached, -d --deleted, -m --modified, -o --others, -i --ignored, -s --stage,
      -k --killed, --directory, --eol, --empty-directory, -u --unmerged, --resolve-undo, --exclude-standard,
      --full-name, --recurse-submodules, --error-unmatch, --debug, --deduplicate, --sparse`,
    options: {
      read: "-X --exclude-from",
      text: "-x --exclude, --exclude-per-directory, --with-tree, --format",
      "text?": "--abbrev",
    },
    operands: "text...",
  },
  "ls-tree": {
    flags: "-d, -r, -t, -z, -l --long, --name-only, --name-status, --object-only, --full-name, --full-tree",
    options: { text: "--format", "text?": "--abbrev" },
    operands: "text...",
  },
  "rev-parse": { syntax: ["exact"], operands: "text..." },
  "merge-base": { flags: "-a --all, --octopus, --independent, --is-ancestor, --fork-point", operands: "text..." },
  "check-ignore": {
    flags: "-q --quiet, -v --verbose, --stdin, -z, -n --non-matching, --no-index, --index",
    operands: "text...",
  },
  "for-each-ref": {
    flags: "-s --shell, -p --perl, --python, --tcl, --omit-empty, --ignore-case, --stdin, --include-root-refs",
    options: {
      text: `--count, --format, --start-after, --exclude, --sort, --points-at, --merged, --no-merged, --contains,
        --no-contains`,
      "text?": "--color",
    },
    operands: "text...",
  },
  "hash-object": {
    flags: "-w, --stdin, --stdin-paths, --no-filters, --filters, --literally",
    options: { text: "-t, --path" },
    operands: "read...",
  },
  bisect: {
    subcommands: {
      run: { operands: "command" },
      start: { operands: "text..." },
      good: { operands: "text..." },
      bad: { operands: "text..." },
      skip: { operands: "text..." },
      reset: { operands: "text..." },
      replay: { operands: "read" },
    },
  },
  reflog: {
    operands: "revision... -- read...",
    subcommands: {
      show: REVISIONS,
      expire: {
        flags: "-n --dry-run, --rewrite, --updateref, --verbose, --stale-fix, --all, --single-worktree",
        options: { text: "--expire, --expire-unreachable" },
        operands: "text...",
      },
      delete: { flags: "-n --dry-run, --rewrite, --updateref, --verbose", operands: "text..." },
      drop: { flags: "--all, --single-worktree", operands: "text..." },
    },
  },
};
