import { randomBytes } from "node:crypto";
import { canonicalHost } from "../analysis/destinations.js";
import { isWithin } from "../analysis/paths.js";
import type { Backend } from "../sandbox/backend.js";
import type { Authority, Credential, EgressProxy } from "../sandbox/egress/proxy.js";
import { createSandbox, type Sandbox, type SandboxEvents } from "../sandbox/sandbox.js";
import type { Connections } from "./connections.js";
import type { Place } from "./place.js";
import { SYSTEM } from "./recorder.js";
import type { SandboxName } from "./sandbox-choice.js";
import { forwardedPorts, specOf } from "./sandbox-spec.js";
import type { SessionCore } from "./session-core.js";

/** A session's sandbox and its proxy, under one shape of the policy. Each starts when it is first needed. */
export interface Workshop {
  sandbox(): Promise<{ name: SandboxName; cgroups: boolean; sandbox: Sandbox }>;
  proxy(): Promise<EgressProxy>;
  close(): Promise<void>;
}

function credentialsOf({ policy }: Place, { shared }: SessionCore): (Credential & { env: string })[] {
  return policy.layers[0].bundle.data.credentials.flatMap(({ env, hosts }) => {
    const secret = process.env[env];
    if (!secret) shared.log.write("warn", `the policy's credential ${env} is not set`);
    return secret
      ? [{ env, hosts, secret, placeholder: `gvagent-placeholder-${randomBytes(12).toString("hex")}` }]
      : [];
  });
}

function eventsOf(core: SessionCore): SandboxEvents {
  const { log, recorder, redactor } = core.shared;
  return {
    onRestart(cause) {
      log.write("warn", "the sandbox was started anew", { session: core.id, cause });
      core.note(`the sandbox was started anew (${cause}); its background processes, /tmp and HOME are gone`);
    },
    async onSetAside({ path, movedTo }) {
      core.note(
        `${path} is protected, and appeared while something ran in the sandbox; it was set aside as ${movedTo}`,
      );
      const [where, details] = redactor.value([path, { path, moved_to: movedTo }] as const);
      const about = { action: "file.set_aside", resource: "file", resource_id: where, result: "success" } as const;
      await recorder.event({ ...core.actor(core.latestCall()), ...SYSTEM, ...about, details });
    },
  };
}

export function createWorkshop(core: SessionCore, place: Place, connections: Connections): Workshop {
  const { data, network, sandbox: choice } = core.shared;
  const credentials = credentialsOf(place, core);
  let authority: Promise<Authority> | undefined;
  let proxy: Promise<EgressProxy> | undefined;
  let started: ReturnType<Workshop["sandbox"]> | undefined;

  const egress = (): Promise<typeof import("../sandbox/egress/proxy.js")> => import("../sandbox/egress/proxy.js");

  function certificateAuthority(): Promise<Authority> | undefined {
    if (credentials.length > 0) authority ??= egress().then(({ createAuthority }) => createAuthority());
    return authority;
  }

  function openProxy(): Promise<EgressProxy> {
    proxy ??= egress().then(async ({ createProxy, upstreamFromEnvironment }) =>
      createProxy({
        ...network,
        canonicalHost,
        credentials,
        decide: connections.decide,
        onRefusal: connections.refused,
        upstream: upstreamFromEnvironment(process.env),
        authority: await certificateAuthority(),
      }),
    );
    return proxy;
  }

  async function startWith(backend: Backend): Promise<{ cgroups: boolean; sandbox: Sandbox }> {
    const certificate = credentials.length > 0 ? (await certificateAuthority())?.certificate : undefined;
    const spec = specOf(
      place,
      data,
      {
        accept(socket) {
          socket.allowHalfOpen = true;
          socket.on("error", () => {});
          const fail = (error: Error): void => {
            core.note(`the proxy could not start: ${error.message}`);
            socket.destroy();
          };
          openProxy().then(({ accept }) => accept(socket), fail);
        },
        forwarded: forwardedPorts(place.policy),
        roots: certificate && [await (await egress()).systemRoots(process.env), network.ca, certificate].join("\n"),
      },
      Object.fromEntries(credentials.map(({ env, placeholder }) => [env, placeholder])),
    );
    const sandbox = createSandbox(spec, backend, eventsOf(core));
    try {
      return { sandbox, ...(await sandbox.prepare()) };
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  async function start(): ReturnType<Workshop["sandbox"]> {
    const { workspace, access } = place;
    if (!access.grants.some(({ path }) => isWithin(path, workspace) || isWithin(workspace, path)))
      core.note(`the policy grants nothing in the workspace ${workspace}, so that is an empty folder in the sandbox`);
    const failures = new Map<string, string>();
    for (const name of choice.candidates) {
      try {
        return { name, ...(await startWith(await choice.backendOf(name))) };
      } catch (error) {
        failures.set((error as Error).message, name);
      }
    }
    started = undefined;
    const causes = Array.from(failures, ([cause, name]) => `${name}: ${cause}`).join("; ");
    throw new Error(`no sandbox could be started (${causes}). \`gvagent doctor\` gives the fix`);
  }

  return {
    proxy: openProxy,
    sandbox() {
      started ??= start();
      return started;
    },
    async close() {
      const [running, open] = await Promise.allSettled([started, proxy]);
      if (open.status === "fulfilled") await open.value?.close();
      if (running.status === "fulfilled") await running.value?.sandbox.close();
    },
  };
}
