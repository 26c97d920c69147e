import type { ProgramEntries } from "../entry.js";

export const GITHUB: ProgramEntries = {
  gh: {
    options: { text: "-R --repo" },
    operands: "text...",
    subcommands: {
      api: {
        flags: "-i --include",
        options: {
          form: "-F --field",
          read: "--input",
          host: "--hostname",
          text: "--cache, -H --header, -q --jq, -X --method, -p --preview, -f --raw-field, -t --template",
        },
        operands: "text",
        port: 443,
      },
      auth: {
        subcommands: {
          login: {
            flags: "-c --clipboard, -w --web",
            options: { text: "-p --git-protocol, -h --hostname, -s --scopes" },
          },
          logout: { options: { text: "-h --hostname, -u --user" } },
          status: {
            flags: "-a --active, -t --show-token",
            options: { text: "-h --hostname, --jq, --json, --template" },
          },
          token: { options: { text: "-h --hostname, -u --user" } },
        },
      },
      pr: {
        subcommands: {
          "create new": {
            flags: "-d --draft, -e --editor, -f --fill, -w --web",
            options: {
              read: "-F --body-file",
              guess: "--attach",
              text: `-a --assignee, -B --base, -b --body, -H --head, -l --label, -m --milestone, -p --project,
                --recover, -r --reviewer, -T --template, -t --title`,
            },
          },
          merge: {
            flags: "-d --delete-branch, -m --merge, -r --rebase, -s --squash",
            options: {
              read: "-F --body-file",
              text: "-A --author-email, -b --body, --match-head-commit, -t --subject",
            },
          },
          edit: {
            options: {
              read: "-F --body-file",
              guess: "--attach",
              text: `--add-assignee, --add-label, --add-project, --add-reviewer, -B --base, -b --body, -m --milestone,
                --remove-assignee, --remove-label, --remove-project, --remove-reviewer, -t --title`,
            },
          },
          comment: {
            flags: "-e --editor, -w --web",
            options: { read: "-F --body-file", guess: "--attach", text: "-b --body" },
          },
          review: {
            flags: "-a --approve, -c --comment, -r --request-changes",
            options: { read: "-F --body-file", text: "-b --body" },
          },
          close: { flags: "-d --delete-branch", options: { text: "-c --comment" } },
          "list ls": {
            flags: "-d --draft, -w --web",
            options: {
              text: `--app, -a --assignee, -A --author, -B --base, -H --head, -q --jq, --json, -l --label, -L --limit,
                -S --search, -s --state, -t --template`,
            },
          },
          view: { flags: "-c --comments, -w --web", options: { text: "-q --jq, --json, -t --template" } },
          diff: { flags: "-w --web", options: { text: "--color, -e --exclude" } },
          checks: { flags: "-w --web", options: { text: "-i --interval, -q --jq, --json, -t --template" } },
          "checkout co": { flags: "-f --force", options: { text: "-b --branch, --worktree" } },
        },
      },
      co: { same: "pr checkout" },
      issue: {
        subcommands: {
          "create new": {
            flags: "-e --editor, -w --web",
            options: {
              read: "-F --body-file",
              guess: "--attach",
              text: `-a --assignee, --blocked-by, --blocking, -b --body, -l --label, -m --milestone, --parent,
                -p --project, --recover, -T --template, -t --title, --type`,
            },
          },
          edit: {
            options: {
              read: "-F --body-file",
              guess: "--attach",
              text: `--add-assignee, --add-blocked-by, --add-blocking, --add-label, --add-project, --add-sub-issue,
                -b --body, -m --milestone, --parent, --remove-assignee, --remove-blocked-by, --remove-blocking,
                --remove-label, --remove-project, --remove-sub-issue, -t --title, --type`,
            },
          },
          comment: {
            flags: "-e --editor, -w --web",
            options: { read: "-F --body-file", guess: "--attach", text: "-b --body" },
          },
          close: { options: { text: "-c --comment, --duplicate-of, -r --reason" } },
          delete: {},
          "list ls": {
            flags: "-w --web",
            options: {
              text: `--app, -a --assignee, -A --author, -q --jq, --json, -l --label, -L --limit, --mention,
                -m --milestone, -S --search, -s --state, -t --template, --type`,
            },
          },
          view: { flags: "-c --comments, -w --web", options: { text: "-q --jq, --json, -t --template" } },
        },
      },
      release: {
        subcommands: {
          "create new": {
            flags: "-d --draft, -p --prerelease",
            options: {
              read: "-F --notes-file",
              text: "--discussion-category, -n --notes, --notes-start-tag, --target, -t --title",
            },
            operands: "text read...",
          },
          upload: { operands: "text read..." },
          edit: {
            options: {
              read: "-F --notes-file",
              text: "--discussion-category, -n --notes, --tag, --target, -t --title",
            },
          },
          download: {
            options: { "create-folder": "-D --dir", write: "-O --output", text: "-A --archive, -p --pattern" },
          },
          delete: { flags: "-y --yes" },
          "list ls": { options: { text: "-q --jq, --json, -L --limit, -O --order, -t --template" } },
          view: { flags: "-w --web", options: { text: "-q --jq, --json, -t --template" } },
        },
      },
      repo: {
        subcommands: {
          "create new": {
            flags: "-c --clone",
            options: {
              search: "-s --source",
              text: `-d --description, -g --gitignore, -h --homepage, -l --license, -r --remote, -t --team,
                -p --template`,
            },
          },
          clone: { options: { text: "-u --upstream-remote-name" }, operands: "repository create-folder -- text..." },
          fork: { options: { text: "--fork-name, --org, --remote-name" } },
          delete: {},
          archive: { flags: "-y --yes" },
          rename: { flags: "-y --yes" },
          edit: {
            options: {
              text: `--add-topic, --default-branch, -d --description, -h --homepage, --remove-topic,
                --squash-merge-commit-message, --visibility`,
            },
          },
          sync: { options: { text: "-b --branch, -s --source" } },
          "list ls": {
            options: { text: "-q --jq, --json, -l --language, -L --limit, -t --template, --topic, --visibility" },
          },
          view: { flags: "-w --web", options: { text: "-b --branch, -q --jq, --json, -t --template" } },
        },
      },
      run: {
        subcommands: {
          "list ls": {
            flags: "-a --all",
            options: {
              text: `-b --branch, -c --commit, --created, -e --event, -q --jq, --json, -L --limit, -s --status,
                -t --template, -u --user, -w --workflow`,
            },
          },
          view: {
            flags: "-v --verbose, -w --web",
            options: { text: "-a --attempt, -j --job, -q --jq, --json, -t --template" },
          },
          watch: { options: { text: "-i --interval" } },
          rerun: { flags: "-d --debug", options: { text: "-j --job" } },
          cancel: {},
          delete: {},
          download: { options: { "create-folder": "-D --dir", text: "-n --name, -p --pattern" } },
        },
      },
      workflow: {
        subcommands: {
          run: { options: { form: "-F --field", text: "-f --raw-field, -r --ref" } },
          "list ls": { flags: "-a --all", options: { text: "-q --jq, --json, -L --limit, -t --template" } },
          view: { flags: "-w --web, -y --yaml", options: { text: "-r --ref" } },
          disable: {},
        },
      },
      gist: {
        subcommands: {
          "create new": {
            flags: "-p --public, -w --web",
            options: { text: "-d --desc, -f --filename" },
            operands: "read...",
          },
          edit: { options: { read: "-a --add", text: "-d --desc, -f --filename, -r --remove" }, operands: "text read" },
          delete: {},
        },
      },
      secret: {
        subcommands: {
          set: {
            flags: "-u --user",
            options: {
              read: "-f --env-file",
              text: "-a --app, -b --body, -e --env, -o --org, -r --repos, -v --visibility",
            },
          },
          "delete remove": { flags: "-u --user", options: { text: "-a --app, -e --env, -o --org" } },
          "list ls": {
            flags: "-u --user",
            options: { text: "-a --app, -e --env, -q --jq, --json, -o --org, -t --template" },
          },
        },
      },
      variable: {
        subcommands: {
          set: {
            options: { read: "-f --env-file", text: "-b --body, -e --env, -o --org, -r --repos, -v --visibility" },
          },
          "delete remove": { options: { text: "-e --env, -o --org" } },
          "list ls": { options: { text: "-e --env, -q --jq, --json, -o --org, -t --template" } },
        },
      },
      "ssh-key": { subcommands: { add: { options: { text: "-t --title, --type" }, operands: "read" } } },
      "extension ext extensions": { subcommands: { install: { options: { text: "--pin" }, operands: "repository" } } },
      alias: { subcommands: { set: { flags: "-s --shell" } } },
    },
  },
};
