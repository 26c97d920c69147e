import type { ProgramEntries } from "../entry.js";

export const CLOUD: ProgramEntries = {
  "terraform tofu": {
    syntax: ["single-dash"],
    flags: "-destroy, -auto-approve",
    options: {
      folder: "-chdir",
      read: "-var-file, -plugin-dir",
      edit: "-state",
      write: "-out, -state-out, -backup, -generate-config-out",
      guess: "-backend-config, -from-module",
      text: "-var, -target, -replace, -parallelism, -lock-timeout, -lockfile, -id, -platform, -test-directory",
    },
    operands: "text...",
    subcommands: {
      init: {},
      plan: {},
      apply: { operands: "read" },
      destroy: {},
      show: { operands: "read" },
      fmt: { operands: "change...=.", when: { check: "search...=." } },
      import: {},
      taint: {},
      "force-unlock": {},
      state: {
        subcommands: { "list ls": {}, show: {}, "mv move": {}, "rm remove": {}, pull: {}, push: { operands: "read" } },
      },
      workspace: { subcommands: { select: {}, new: {}, delete: {} } },
    },
  },
  aws: {
    syntax: ["prefixes", "valued"],
    flags: `--debug, --no-verify-ssl, --no-paginate, --no-sign-request, --no-cli-pager, --cli-auto-prompt,
      --no-cli-auto-prompt, --version, --dry-run, --force`,
    options: {
      url: "--endpoint-url",
      read: "--ca-bundle, --template-file",
      write: "--output-template-file",
      text: `--output, --query, --profile, --region, --color, --cli-read-timeout, --cli-connect-timeout,
        --cli-binary-format`,
    },
    operands: "text...",
    subcommands: {
      s3: {
        flags: `--recursive, --dryrun, --quiet, --delete, --follow-symlinks, --only-show-errors, --size-only,
          --exact-timestamps, --human-readable, --summarize, --force-glacier-transfer, --ignore-glacier-warnings`,
        options: { exclude: "--exclude", text: "--include" },
        subcommands: {
          cp: { operands: "read into", when: { recursive: "copy change" }, remote: "other" },
          mv: { operands: "move into", remote: "other" },
          sync: { operands: "copy change", remote: "other" },
          rm: {},
          rb: {},
          mb: {},
          ls: {},
        },
      },
      s3api: { options: { read: "--body" }, subcommands: { "get-object": { operands: "write" } } },
      lambda: { subcommands: { invoke: { operands: "write" } } },
    },
  },
  gcloud: {
    syntax: ["valued"],
    flags: `-q --quiet, --log-http, --user-output-enabled, -h --help, --async, --all, --force,
      --allow-unauthenticated, --tunnel-through-iap, --internal-ip, --recurse, --promote, --dry-run`,
    options: {
      text: `--account, --billing-project, --configuration, --flatten, --format, --project, --verbosity,
        --impersonate-service-account, --trace-token`,
      read: "--flags-file, --access-token-file, --key-file, --data-file, --env-vars-file, --ssh-key-file, --cred-file",
      guess: "--source, --config",
      write: "--out-file",
    },
    operands: "text...",
    subcommands: {
      "alpha beta preview": { same: "" },
      storage: {
        flags: "-r -R --recursive, -n --no-clobber",
        subcommands: {
          cp: { operands: "read... into", when: { recursive: "copy... into" }, remote: "other" },
          mv: { operands: "move... into", remote: "other" },
          rsync: { operands: "copy change", remote: "other" },
          rm: {},
        },
      },
      compute: { subcommands: { scp: { operands: "copy... into", remote: "other" } } },
    },
  },
  gsutil: {
    syntax: ["options-first"],
    options: { text: "-h, -o, -i, -u" },
    operands: "text...",
    subcommands: {
      cp: {
        flags: "-r -R",
        options: { text: "-a, -j, -s, -z", write: "-L" },
        operands: "read... into",
        when: { r: "copy... into" },
        remote: "other",
      },
      mv: { operands: "move... into", remote: "other" },
      rsync: { options: { text: "-a, -j, -x, -y" }, operands: "copy change", remote: "other" },
      rm: { flags: "-r -R" },
    },
  },
  az: {
    syntax: ["valued"],
    flags: "-y --yes, --debug, --verbose, --only-show-errors",
    options: {
      text: "-g --resource-group, -n --name, -o --output, -l --location, --query, --subscription",
      read: "--template-file",
      guess: "-f --file",
    },
    operands: "text...",
    subcommands: {},
  },
};
