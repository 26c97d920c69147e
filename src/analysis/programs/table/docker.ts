import type { ProgramEntries, ProgramEntry } from "../entry.js";
import { COMPOSE } from "./compose.js";

const RUN: ProgramEntry = {
  syntax: ["ordered"],
  flags: "-d --detach, -i --interactive, -P --publish-all, -q --quiet, -t --tty",
  options: {
    mount: "-v --volume, --mount",
    read: "--env-file, --label-file",
    write: "--cidfile",
    text: `--net --network, --add-host, --annotation, -a --attach, --blkio-weight, --blkio-weight-device, --cap-add,
      --cap-drop, --cgroup-parent, --cgroupns, --cpu-count, --cpu-percent, --cpu-period, --cpu-quota, --cpu-rt-period,
      --cpu-rt-runtime, -c --cpu-shares, --cpus, --cpuset-cpus, --cpuset-mems, --detach-keys, --device,
      --device-cgroup-rule, --device-read-bps, --device-read-iops, --device-write-bps, --device-write-iops, --dns,
      --dns-option, --dns-search, --domainname, --entrypoint, -e --env, --expose, --gpus, --group-add, --health-cmd,
      --health-interval, --health-retries, --health-start-interval, --health-start-period, --health-timeout,
      -h --hostname, --io-maxbandwidth, --io-maxiops, --ip, --ip6, --ipc, --isolation, --kernel-memory, -l --label,
      --link, --link-local-ip, --log-driver, --log-opt, --mac-address, -m --memory, --memory-reservation,
      --memory-swap, --memory-swappiness, --name, --network-alias, --oom-score-adj, --pid, --pids-limit, --platform,
      -p --publish, --pull, --restart, --runtime, --security-opt, --shm-size, --stop-signal, --stop-timeout,
      --storage-opt, --sysctl, --tmpfs, --ulimit, -u --user, --userns, --uts, --volume-driver, --volumes-from,
      -w --workdir`,
  },
  operands: "text...",
};

const BUILD: ProgramEntry = {
  flags: "--push, -q --quiet, -D --debug",
  options: {
    read: "-f --file",
    write: "--iidfile, --metadata-file",
    mount: "--secret",
    text: `--add-host, --allow, --annotation, --attest, --build-arg, --build-context, --cache-from, --cache-to,
      --call, --cgroup-parent, --label, --network, --no-cache-filter, -o --output, --platform, --policy, --progress,
      --provenance, --sbom, --shm-size, --ssh, -t --tag, --target, --ulimit, --builder, --cpu-period, --cpu-quota,
      -c --cpu-shares, --cpuset-cpus, --cpuset-mems, --isolation, -m --memory, --memory-swap, --security-opt`,
  },
  operands: "location",
};

export const DOCKER: ProgramEntries = {
  "docker-compose": COMPOSE,
  "docker podman nerdctl": {
    syntax: ["options-first"],
    flags: "-D --debug, --tls, --tlsverify, -v --version",
    options: {
      url: "-H --host",
      read: "--config, --tlscacert, --tlscert, --tlskey",
      text: "-c --context, -l --log-level",
    },
    operands: "text...",
    subcommands: {
      compose: COMPOSE,
      container: {
        subcommands: {
          run: RUN,
          create: RUN,
          exec: {
            syntax: ["ordered"],
            flags: "-d --detach, -i --interactive, -t --tty",
            options: { read: "--env-file", text: "--detach-keys, -e --env, -u --user, -w --workdir" },
          },
          cp: { flags: "-a --archive, -L --follow-link, -q --quiet", operands: "copy into", remote: "other" },
          "rm remove": { flags: "-f --force, -l --link, -v --volumes" },
          stop: { options: { text: "-s --signal, -t --timeout" } },
          kill: { options: { text: "-s --signal" } },
          start: {
            flags: "-a --attach, -i --interactive",
            options: { text: "--checkpoint, --checkpoint-dir, --detach-keys" },
          },
          restart: { options: { text: "-s --signal, -t --timeout" } },
          logs: { flags: "-f --follow, -t --timestamps", options: { text: "--since, -n --tail, --until" } },
          "ls ps list": {
            flags: "-a --all, -l --latest, -q --quiet, -s --size",
            options: { text: "-f --filter, --format, -n --last" },
          },
          export: { options: { write: "-o --output" } },
          prune: { flags: "-f --force", options: { text: "--filter" } },
        },
      },
      image: {
        subcommands: {
          build: BUILD,
          push: { flags: "-a --all-tags, -q --quiet", options: { text: "--platform" }, operands: "image" },
          pull: { flags: "-a --all-tags, -q --quiet", options: { text: "--platform" }, operands: "image" },
          "rm rmi remove": { flags: "-f --force", options: { text: "--platform" } },
          "ls list": { flags: "-a --all, -q --quiet", options: { text: "-f --filter, --format" } },
          tag: {},
          save: { options: { write: "-o --output", text: "--platform" } },
          load: { flags: "-q --quiet", options: { read: "-i --input", text: "--platform" } },
          import: { options: { text: "-c --change, -m --message, --platform" }, operands: "location text" },
          prune: { flags: "-a --all, -f --force", options: { text: "--filter" } },
        },
      },
      buildx: {
        options: { text: "--builder" },
        subcommands: {
          "build b": { same: "image build" },
          "bake f": { flags: "--push", options: { read: "-f --file", text: "--set" } },
        },
      },
      builder: {
        subcommands: {
          build: { same: "image build" },
          prune: { flags: "-a --all, -f --force", options: { text: "--filter, --keep-storage" } },
        },
      },
      manifest: { subcommands: { push: { same: "image push" } } },
      volume: {
        subcommands: {
          "rm remove": { flags: "-f --force" },
          "ls list": {},
          prune: { flags: "-a --all, -f --force", options: { text: "--filter" } },
        },
      },
      network: {
        subcommands: {
          "rm remove": { flags: "-f --force" },
          "ls list": {},
          prune: { flags: "-f --force", options: { text: "--filter" } },
        },
      },
      system: { subcommands: { prune: { flags: "-a --all, -f --force", options: { text: "--filter" } } } },
      login: { options: { text: "-p --password, -u --username" }, operands: "host", port: 443 },
      inspect: { flags: "-s --size", options: { text: "-f --format, --type" } },
      run: { same: "container run" },
      create: { same: "container create" },
      exec: { same: "container exec" },
      cp: { same: "container cp" },
      rm: { same: "container rm" },
      stop: { same: "container stop" },
      kill: { same: "container kill" },
      start: { same: "container start" },
      restart: { same: "container restart" },
      logs: { same: "container logs" },
      export: { same: "container export" },
      ps: { same: "container ls" },
      build: { same: "image build" },
      push: { same: "image push" },
      pull: { same: "image pull" },
      tag: { same: "image tag" },
      save: { same: "image save" },
      load: { same: "image load" },
      import: { same: "image import" },
      rmi: { same: "image rm" },
      images: { same: "image ls" },
    },
  },
};
