// A real Docker engine that shares nothing with one that the machine may run: not its socket, its data, its
// containerd, its settings or its network devices.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Docker from "dockerode";
import { toolsPath } from "../../../scripts/setup/programs.mjs";

/** Folders that the engine uses whatever its flags say. */
const FIXED_FOLDERS = "/run/docker /run/containerd /etc/docker /opt/containerd";
/** In the engine's mount namespace those and its data folder, $0, are empty and in memory, so they vanish with it. */
const COVER_AND_RUN = `for to in ${FIXED_FOLDERS} "$0"; do mkdir -p "$to"; mount -t tmpfs none "$to"; done; exec "$@"`;
/** Where slirp4netns answers for the machine's resolver. */
const RESOLVER = "10.0.2.3";
const START_MS = 90_000;

/** Starts a program that ends when this process does, however that happens. */
function spawnTied(argv, stdio) {
  const child = spawn("setpriv", ["--pdeathsig=TERM", ...argv], { env: { PATH: toolsPath() }, stdio, detached: true });
  const ended = once(child, "exit");
  const end = async () => {
    child.kill();
    const timer = setTimeout(() => child.kill("SIGKILL"), 30_000);
    await ended.finally(() => clearTimeout(timer));
  };
  return { child, ended, end };
}

function removeCgroup(folder) {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeCgroup(join(folder, entry.name));
  }
  rmdirSync(folder);
}

/** runc puts a relative parent below this process's cgroup in version 1, and beside it in version 2. */
function removeCgroups(name) {
  for (const line of readFileSync("/proc/self/cgroup", "utf8").trim().split("\n")) {
    const [, controller, own] = line.split(":");
    const mounts = controller ? [controller.replace("name=", "")] : ["", "unified"];
    for (const mount of mounts) {
      for (const parent of [own, dirname(own)]) removeCgroup(join("/sys/fs/cgroup", mount, parent, name));
    }
  }
}

export async function startDaemon() {
  if (process.getuid() !== 0) throw new Error("the tests and benchmarks of Docker start an engine, which needs root");
  const folder = mkdtempSync(join(tmpdir(), "gv-docker-"));
  const [socketPath, logFile] = [join(folder, "sock"), join(folder, "log")];
  const host = `unix://${socketPath}`;
  const log = openSync(logFile, "w");
  const { child, end } = spawnTied(
    [
      ...[
        "unshare",
        "--net",
        "--mount",
        "--propagation=slave",
        "sh",
        "-ec",
        COVER_AND_RUN,
        `${folder}/data`,
        "dockerd",
      ],
      ...[`--host=${host}`, `--data-root=${folder}/data`, `--exec-root=${folder}/exec`, `--pidfile=${folder}/pid`],
      ...["--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false", "--bridge=none"],
      ...[`--dns=${RESOLVER}`, "--exec-opt=native.cgroupdriver=cgroupfs", `--cgroup-parent=${basename(folder)}`],
    ],
    ["ignore", log, log],
  );
  closeSync(log);
  const docker = new Docker({ socketPath, host: undefined, protocol: "http" });

  async function stop() {
    const containers = await docker.listContainers().catch(() => []);
    await Promise.allSettled(containers.map(({ Id }) => docker.getContainer(Id).remove({ force: true })));
    await end();
    rmSync(folder, { recursive: true, force: true });
    removeCgroups(basename(folder));
  }

  /** While `work` runs, and only then, the engine's "host" network reaches what this machine reaches. */
  async function online(work) {
    const flags = ["--configure", "--mtu=65520", "--disable-host-loopback", "--ready-fd=3"];
    const slirp = spawnTied(["slirp4netns", ...flags, String(child.pid), "tap0"], ["ignore", "ignore", "pipe", "pipe"]);
    const errors = [];
    slirp.child.stderr.on("data", (text) => errors.push(text));
    try {
      const ready = await Promise.race([once(slirp.child.stdio[3], "data"), slirp.ended.then(() => false)]);
      if (!ready) throw new Error(`slirp4netns did not start: ${errors.join("")}`);
      return await work();
    } finally {
      await slirp.end();
    }
  }

  for (const deadline = Date.now() + START_MS; !(await docker.ping().catch(() => false)); await sleep(50)) {
    if (child.exitCode === null && child.signalCode === null && Date.now() < deadline) continue;
    const reason = readFileSync(logFile, "utf8").slice(-2000);
    await stop();
    throw new Error(`dockerd did not start:\n${reason}`);
  }
  return { host, docker, folder, online, stop };
}
