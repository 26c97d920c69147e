import type { ProgramEntries } from "../entry.js";

export const SYSTEM: ProgramEntries = {
  "echo printf true false test [ pwd expr seq sleep yes dirname printenv which whereis whoami id groups uname nproc uptime free tty tput clear getconf locale hostname man cal":
    { operands: "text..." },
  date: {
    syntax: ["prefixes"],
    flags: "--debug, --resolution, -R --rfc-email, -u --utc --universal",
    options: { read: "-f --file, -r --reference", text: "-d --date, --rfc-3339, -s --set", "text?": "-I --iso-8601" },
    operands: "text...",
  },
  "ps top pgrep pidof ss netstat lsof": { operands: "text..." },
  kill: { syntax: ["single-dash"], options: { text: "-s -n --signal -NUM" }, operands: "text..." },
  pkill: {
    flags: `-e --echo, -c --count, -f --full, -i --ignore-case, -n --newest, -o --oldest, -x --exact, -L --logpidfile,
      -A --ignore-ancestors`,
    options: {
      text: `--signal -NUM, -q --queue, -g --pgroup, -G --group, -O --older, -P --parent, -s --session, -t --terminal,
        -u --euid, -U --uid, -r --runstates, --cgroup, --ns, --nslist`,
      read: "-F --pidfile",
    },
    operands: "text...",
  },
  killall: {
    options: { text: "-s --signal -NUM, -u --user, -o --older-than, -y --younger-than, -n --ns, -Z --context" },
    operands: "text...",
  },
  systemctl: {
    flags: `--system, --user, --failed, -a --all, -l --full, -r --recursive, --reverse, --with-dependencies,
      -T --show-transaction, --show-types, --value, -i, --now, --dry-run, -q --quiet, --wait, --no-block, --no-wall,
      --no-reload, --no-pager, --no-ask-password, --global, --runtime, -f --force, --preset-mode, --firmware-setup,
      --plain, --read-only, --mkdir, --marked`,
    options: {
      host: "-H --host",
      text: `-t --type, -p --property, -P, -s --signal, -n --lines, -o --output, -M --machine, --state, --job-mode,
        --check-inhibitors, --kill-whom, --what, --legend, --root, --image, --boot-loader-menu, --boot-loader-entry,
        --timestamp`,
    },
    operands: "text...",
    port: 22,
    subcommands: {
      start: {},
      stop: {},
      restart: {},
      reload: {},
      status: {},
      enable: {},
      disable: {},
      mask: {},
      kill: {},
      poweroff: {},
      reboot: {},
    },
  },
  crontab: { options: { text: "-u" }, operands: "read" },
};
