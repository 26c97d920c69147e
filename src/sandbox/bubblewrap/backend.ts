import { spawn } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import type { Server } from "node:net";
import type { Duplex, Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import type { Backend, Cover } from "../backend.js";
import { INSIDE } from "../frames.js";
import { identityOf, statsIfThere } from "../guards/covers.js";
import { hostEnvironment, STANDARD_PATH } from "../host-programs.js";
import { lastWordsOf } from "../streams.js";
import { bubblewrapArguments, CHANNEL_FD } from "./arguments.js";
import { createCgroups } from "./cgroup.js";
import { createMounter, pinsFolder } from "./mounts.js";
import { seccompFilter } from "./seccomp.js";

/**
 * Closes the descriptors that the gateway itself inherited, and joins the cgroups that are named before `--`, so that
 * all it starts is born in them.
 */
const LAUNCHER = `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd > ${CHANNEL_FD})) && exec {fd}>&-; done
while [ "$1" != -- ]; do echo 0 >"$1" || exit; shift; done; shift; exec "$@"`;

/** The host's own device nodes are bound in, and their owner could change their mode there. */
function deviceCovers(): Cover[] {
  const paths = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);
  return paths.flatMap((path) => {
    const stats = statsIfThere(path);
    return stats && stats.uid === process.getuid?.() ? [{ path, kind: "readonly", identity: identityOf(stats) }] : [];
  });
}

/**
 * bwrap runs inside a user and mount namespace of its own, the holder, whose mounts are shared. Its outer process
 * stays there, which lets the gateway add mounts later.
 */
export const bubblewrap: Backend = async (spec, scratch) => {
  const filter = seccompFilter();
  const env = hostEnvironment(spec);
  mkdirSync(pinsFolder(scratch), { recursive: true });
  const cgroups = createCgroups(spec.limits);
  const holder = ["unshare", "--user", "--map-root-user", "--mount", "--propagation", "shared"];
  const command = [...(cgroups ? [] : ["nice"]), ...holder, "bwrap", ...bubblewrapArguments(spec, scratch, cgroups)];
  const child = spawn("bash", ["--norc", "-c", LAUNCHER, "gvagent", ...(cgroups?.joinFiles ?? []), "--", ...command], {
    cwd: "/",
    env,
    stdio: ["pipe", "pipe", "pipe", "pipe", "pipe", "ipc"],
    detached: true,
  });
  const [input, output, errors, seccomp, info] = child.stdio as [Writable, Readable, Readable, Duplex, Readable];
  let [said, running] = [lastWordsOf(errors), true];
  let proxy: Server | undefined;
  child.once("message", (_name, listener: Server) => {
    proxy = listener.on("connection", spec.egress.accept).on("error", () => {});
    child.send("taken", () => {});
  });
  seccomp.on("error", () => {}).end(filter);

  const inner = text(info).then(
    (json) => Number(/"child-pid": (\d+)/.exec(json)?.[1]),
    () => Number.NaN,
  );
  const ended = new Promise<void>((resolve) => {
    child.once("close", () => resolve());
    child.once("error", (error) => {
      said = () => error.message;
      resolve();
    });
  }).then(async () => {
    running = false;
    proxy?.close();
    await cgroups?.remove();
    return said();
  });

  async function mounterOnceUp(): Promise<ReturnType<typeof createMounter> | undefined> {
    const pid = await inner;
    while (running && !existsSync(`/proc/${pid}/root${INSIDE}/runner.cjs`)) await delay(1);
    return running ? createMounter({ scratch, holder: child.pid ?? 0, inner: pid, env }) : undefined;
  }
  const devices = deviceCovers();
  const mounter = mounterOnceUp();

  return {
    input,
    output,
    ended,
    cgroups: Boolean(cgroups),
    environment: { PATH: [...new Set([...spec.searchPath, ...STANDARD_PATH])].join(":") },
    async cover(covers) {
      await (await mounter)?.([...devices, ...covers]);
      return true;
    },
    kill() {
      // With its first process the kernel ends all in the namespace, and only then does the outer one exit.
      void inner.then((pid) => {
        if (child.exitCode !== null || child.signalCode !== null) return;
        try {
          process.kill(pid, "SIGKILL");
        } catch {
          child.kill("SIGKILL");
        }
      });
    },
  };
};
