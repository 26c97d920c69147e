import type { ProgramEntries } from "../entry.js";

export const GIT: ProgramEntries = {
  git: {
    syntax: ["prefixes", "options-first"],
    flags: "-P --no-pager",
    options: {
      folder: "-C",
      text: "-c --config, --config-env",
      read: "--git-dir, --work-tree",
      "text?": "--exec-path",
    },
    subcommands: {
      status: {},
      commit: { options: { text: "-m --message", read: "-F --file" } },
      log: { options: { text: "--grep, -n --max-count", "text?": "--format, --pretty" } },
      push: { flags: "-f --force, --force-with-lease, -u --set-upstream, -d --delete", operands: "repository text..." },
      reset: { flags: "--hard, --soft, -q --quiet" },
      clone: { options: { text: "-b --branch, --depth, -c --config" }, operands: "repository create-folder" },
      stash: { subcommands: { push: { options: { text: "-m --message" } }, drop: {}, clear: {} } },
    },
  },
};
