import type { ProgramEntries } from "../entry.js";
import { GIT_CHANGES } from "./git-changes.js";
import { GIT_HISTORY } from "./git-history.js";

/** Subcommands that are programs of their own too. */
export const GIT_PROGRAMS = `git-push git-send-pack git-reset git-clean git-checkout git-restore git-branch git-stash
  git-reflog git-filter-branch git-filter-repo git-lfs`;

export const GIT: ProgramEntries = {
  [GIT_PROGRAMS]: { operands: "text..." },
  git: {
    syntax: ["prefixes", "negation", "options-first"],
    flags: `-P --no-pager, -p --paginate, --bare, --no-optional-locks, --no-replace-objects, --no-lazy-fetch,
      --no-advice, --literal-pathspecs, --glob-pathspecs, --noglob-pathspecs, --icase-pathspecs`,
    options: {
      folder: "-C",
      text: "-c --config, --config-env, --namespace, --super-prefix, --attr-source, --shallow-file",
      read: "--git-dir, --work-tree",
      "text?": "--exec-path",
    },
    subcommands: {
      ...GIT_HISTORY,
      ...GIT_CHANGES,
      clone: {
        flags: `-v --verbose, -q --quiet, --progress, --reject-shallow, -n --no-checkout, --checkout, --bare, --naked,
          --mirror, -l --local, --no-hardlinks, --hardlinks, -s --shared, --dissociate, --single-branch, --tags,
          --shallow-submodules, -4 --ipv4, -6 --ipv6, --also-filter-submodules, --remote-submodules, --sparse`,
        options: {
          script: "-u --upload-pack",
          read: "--template, --reference, --reference-if-able",
          url: "--bundle-uri",
          "create-folder": "--separate-git-dir",
          "text?": "--recurse-submodules, --recursive",
          text: `-j --jobs, -o --origin, -b --branch, --revision, --depth, --shallow-since, --shallow-exclude,
            --ref-format, -c --config, --server-option, --filter`,
        },
        operands: "repository create-folder",
      },
      fetch: {
        flags: `-v --verbose, -q --quiet, --all, --set-upstream, -a --append, --atomic, -f --force, -m --multiple,
          -t --tags, -n, --prefetch, -p --prune, -P --prune-tags, --dry-run, --porcelain, --write-fetch-head,
          -k --keep, -u --update-head-ok, --progress, --unshallow, --refetch, --update-shallow, -4 --ipv4, -6 --ipv6,
          --negotiate-only, --auto-maintenance, --auto-gc, --show-forced-updates, --write-commit-graph, --stdin`,
        options: {
          script: "--upload-pack",
          text: `-j --jobs, --depth, --shallow-since, --shallow-exclude, --deepen, --submodule-prefix,
            --recurse-submodules-default, --refmap, -o --server-option, --negotiation-restrict, --negotiation-tip,
            --negotiation-include, --filter`,
          "text?": "--recurse-submodules",
        },
        operands: "repository text...",
        when: { multiple: "repository..." },
      },
      pull: {
        flags: `-v --verbose, -q --quiet, --progress, -n, --stat, --summary, --compact-summary, --squash, --commit,
          --edit, --ff, --ff-only, --verify, --verify-signatures, --autostash, --allow-unrelated-histories, --all,
          -a --append, -f --force, -t --tags, -p --prune, --dry-run, -k --keep, --unshallow, --update-shallow,
          -4 --ipv4, -6 --ipv6, --show-forced-updates, --set-upstream`,
        options: {
          script: "--upload-pack",
          "text?": "--recurse-submodules, -r --rebase, --log, --signoff, -S --gpg-sign, -j --jobs",
          text: `--cleanup, -s --strategy, -X --strategy-option, --depth, --shallow-since, --shallow-exclude,
            --deepen, --refmap, -o --server-option, --negotiation-restrict, --negotiation-tip, --negotiation-include`,
        },
        operands: "repository text...",
      },
      "push send-pack http-push": {
        flags: `--all --branches, -v --verbose, -q --quiet, --mirror, -d --delete, --tags, -n --dry-run, --porcelain,
          -f --force, --force-if-includes, --thin, -u --set-upstream, --progress, --prune, --no-verify, --verify,
          --follow-tags, --atomic, -4 --ipv4, -6 --ipv6`,
        options: {
          script: "--receive-pack --exec",
          repository: "--repo",
          "text?": "--force-with-lease, --signed",
          text: "--recurse-submodules, -o --push-option",
        },
        means: { "--force-with-lease": "--force", "--mirror": "--force --delete", "--prune": "--delete" },
        operands: "repository text...",
      },
      "ls-remote": {
        flags: "-q --quiet, -t --tags, -b --branches, -h --heads, --refs, --get-url, --exit-code, --symref",
        options: { script: "--upload-pack --exec", text: "--sort, -o --server-option" },
        operands: "repository text...",
      },
      remote: {
        flags: "-v --verbose",
        operands: "text...",
        subcommands: {
          add: {
            flags: "-f --fetch, --tags",
            options: { text: "-t --track, -m --master", "text?": "--mirror" },
            operands: "text repository",
          },
          "set-url": { flags: "--push, --add, --delete", operands: "text repository text" },
          "remove rm": { operands: "text..." },
          rename: { operands: "text..." },
          prune: { operands: "text..." },
          update: { operands: "text..." },
          show: { operands: "repository..." },
        },
      },
      submodule: {
        flags: "-q --quiet",
        operands: "text...",
        subcommands: {
          add: {
            options: { text: "-b --branch, --name, --depth", read: "--reference" },
            operands: "repository create-folder",
          },
          foreach: { syntax: ["ordered"], operands: "script..." },
          update: { options: { text: "--depth, -j --jobs, --filter", read: "--reference" }, operands: "text..." },
          deinit: { flags: "-f --force", operands: "text..." },
          "set-url": { operands: "text repository" },
        },
      },
      subtree: {
        options: { text: "-P --prefix, -m --message, -b --branch, --onto, --annotate" },
        operands: "repository text...",
        subcommands: { push: {}, add: {}, pull: {}, split: { operands: "text..." } },
      },
      lfs: { operands: "text...", subcommands: { push: {} } },
    },
  },
};
