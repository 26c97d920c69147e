import type { ProgramEntry } from "../entry.js";

export const COMPOSE: ProgramEntry = {
  syntax: ["options-first"],
  flags: "--all-resources, --compatibility, --dry-run",
  options: {
    read: "-f --file, --env-file, --project-directory",
    text: "--ansi, --parallel, --profile, --progress, -p --project-name",
  },
  operands: "text...",
  subcommands: {
    up: {
      flags: "-d --detach, -V --renew-anon-volumes, -w --watch, -y --yes",
      options: { text: "--attach, --exit-code-from, --no-attach, --pull, --scale, -t --timeout, --wait-timeout" },
    },
    down: { flags: "-v --volumes", options: { text: "--rmi, -t --timeout" } },
    build: {
      flags: "--push, -q --quiet",
      options: { text: "--build-arg, --builder, -m --memory, --provenance, --sbom, --ssh" },
    },
    publish: {},
    run: {
      syntax: ["ordered"],
      flags: "-d --detach, -i --interactive, -T --no-tty, -q --quiet, -P --service-ports",
      options: {
        mount: "-v --volume",
        read: "--env-from-file",
        text: `--cap-add, --cap-drop, --entrypoint, -e --env, -l --label, --name, -p --publish, --pull, -u --user,
            -w --workdir`,
      },
    },
    exec: {
      syntax: ["ordered"],
      flags: "-d --detach, -T --no-tty",
      options: { text: "-e --env, --index, -u --user, -w --workdir" },
    },
    logs: { flags: "-f --follow, -t --timestamps", options: { text: "--index, --since, -n --tail, --until" } },
    ps: { flags: "-a --all, -q --quiet", options: { text: "--filter, --format, --status" } },
    pull: { flags: "-q --quiet", options: { text: "--policy" } },
    push: { flags: "-q --quiet" },
    rm: { flags: "-f --force, -s --stop, -v --volumes" },
    stop: { options: { text: "-t --timeout" } },
    restart: { options: { text: "-t --timeout" } },
    config: { flags: "-q --quiet", options: { write: "-o --output", text: "--format, --hash" } },
    cp: {
      flags: "-a --archive, -L --follow-link",
      options: { text: "--index" },
      operands: "copy into",
      remote: "other",
    },
  },
};
