import {
  accessSync,
  constants,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { dataPaths } from "../config/settings.js";
import { loadPolicy } from "../policy/policy.js";
import { findOpa } from "../policy/rego/opa.js";
import { createGateway, type GatewayOptions } from "./gateway.js";
import type { Session } from "./session.js";

export interface Finding {
  name: string;
  /** `note` is something that works less well, or that only some features need. */
  state: "ok" | "note" | "failed";
  detail: string;
  fix?: string;
}

type Result = Omit<Finding, "name">;

const install = (name: string): string => `Install the package ${name}, for example with \`sudo apt install ${name}\`.`;

function isSet(file: string, value: string): boolean {
  return existsSync(file) && readFileSync(file, "utf8").trim() === value;
}

function sandboxFix(cause: string): string {
  if (process.platform !== "linux") return "gvagent runs on Linux. Run it in a Linux virtual machine.";
  if (/bubblewrap: .*(?:Unknown option|bwrap: (?:No such file|not found))/.test(cause))
    return `${install("bubblewrap")} Version 0.8 or later is needed.`;
  if (/(?:unshare|nsenter|mount)\W.*(?:not found|ENOENT|No such file)/.test(cause)) return install("util-linux");
  if (cause.includes("/dev/shm")) return "Mount a writable tmpfs at /dev/shm.";
  if (!cause.includes("bubblewrap: ")) return "Correct what the message names, or use --sandbox bubblewrap.";
  if (isSet("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1"))
    return "AppArmor refuses user namespaces. Allow them with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, or use --sandbox docker.";
  if (isSet("/proc/sys/kernel/unprivileged_userns_clone", "0") || isSet("/proc/sys/user/max_user_namespaces", "0"))
    return "User namespaces are off. Set the sysctls kernel.unprivileged_userns_clone=1 and user.max_user_namespaces=15000, or use --sandbox docker.";
  return "Allow this process to make user namespaces and mount /proc (docs/sandbox.md has the flags for a container), or use --sandbox docker.";
}

async function attempt(
  name: string,
  fix: (cause: string) => string,
  check: () => Promise<Result> | Result,
): Promise<Finding> {
  try {
    return { name, ...(await check()) };
  } catch (error) {
    const { message } = error as Error;
    return { name, state: "failed", detail: message.replace(/\. `gvagent doctor`.*/, ""), fix: fix(message) };
  }
}

async function insideSandbox(session: Session, secret: string): Promise<Finding[]> {
  const run = (command: string): ReturnType<Session["call"]> => session.call({ tool: "Bash", input: { command } });
  let cgroups = false;
  const sandbox = await attempt("sandbox", sandboxFix, async () => {
    const started = await session.start();
    const { output, isError } = await run("cat $(ls -A | grep env)");
    if (isError || output.includes(secret))
      throw new Error(`${started.sandbox}: a denied file was not masked: ${output}`);
    cgroups = started.cgroups;
    return { state: "ok", detail: `${started.sandbox} starts, and hides denied files` };
  });
  if (sandbox.state === "failed") return [sandbox];
  const quota = await run("[[ -e /sys/fs/cgroup/cpu.max || -e /sys/fs/cgroup/cpu/cpu.cfs_quota_us ]]");
  const limits: Result = cgroups
    ? {
        state: "ok",
        detail: `cgroups version ${existsSync("/sys/fs/cgroup/cgroup.controllers") ? 2 : 1} hold ${quota.isError ? "memory and processes; there is no CPU controller" : "memory, processes and CPU"}`,
      }
    : {
        state: "note",
        detail:
          "gvagent has no cgroups that it may divide: memory is limited for each process, processes by ulimit (not for root), and CPU only by priority",
        fix: "Start gvagent itself, not npm or a shell, with `systemd-run --user --scope -p Delegate=yes` or in a unit with Delegate=yes.",
      };
  const findings = [sandbox, { name: "limits", ...limits }];
  for (const [program, name] of [
    ["rg", "ripgrep"],
    ["git", "git"],
  ] as const) {
    const { output, isError } = await run(`${program} --version`);
    const missing = { state: "failed", detail: "it is not in the sandbox", fix: install(name) } as const;
    findings.push({ name, ...(isError ? missing : { state: "ok", detail: output.split("\n")[0] ?? "" }) });
  }
  return findings;
}

/** Tries each thing that gvagent needs. Its calls run in a temporary folder, and stay out of the audit log. */
export async function diagnose({ policy = [], policyKey, dataDir, sandbox }: GatewayOptions): Promise<Finding[]> {
  const { root } = dataPaths(dataDir);
  const existing = (path: string): string => (existsSync(path) ? path : existing(dirname(path)));
  const findings = [
    await attempt(
      "policy",
      () => "Correct the file at that line.",
      async () => {
        const { layers } = await loadPolicy([policy].flat(), { key: policyKey });
        return {
          state: "ok",
          detail: layers.map(({ bundle }) => `${bundle.manifest.name} ${bundle.hash.slice(0, 12)}`.trim()).join(", "),
        };
      },
    ),
    await attempt(
      "data folder",
      () => "Set GVAGENT_DATA_DIR to a folder that this user can write, on a disk with room.",
      () => {
        accessSync(`${existing(root)}/.`, constants.W_OK);
        if (statfsSync(existing(root)).bavail === 0) throw new Error(`${root}: its disk is full`);
        return { state: "ok", detail: root };
      },
    ),
  ];
  const opa = await attempt(
    "opa",
    () => "",
    () => ({ state: "ok", detail: findOpa(process.env) && "found" }),
  );
  findings.push(
    opa.state === "ok"
      ? opa
      : { name: "opa", state: "note", detail: "only policies with Rego need it", fix: opa.detail },
  );

  const folder = mkdtempSync(join(tmpdir(), "gvagent-doctor-"));
  writeFileSync(join(folder, ".env"), "a denied file\n");
  try {
    const gateway = await createGateway({ dataDir: join(folder, "data"), sandbox });
    const inside = insideSandbox(await gateway.openSession({ workspace: folder }), "a denied file");
    return [...findings, ...(await inside.finally(gateway.close))];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
