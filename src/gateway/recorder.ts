import { mkdirSync } from "node:fs";
import type { AuditEvent } from "../audit/entry.js";
import type { AuditLog } from "../audit/log.js";
import type { DataPaths } from "../config/settings.js";
import type { Policy } from "../policy/policy.js";
import { VERSION } from "../version.js";
import type { Judgement } from "./judge.js";

const RESULTS = { allow: "success", ask: "pending", deny: "denied" } as const;

export type Actor = Pick<AuditEvent, "actor" | "actor_type" | "session" | "call_id">;

export const SYSTEM: Actor = { actor: "gvagent", actor_type: "system" };

/** The gateway's entries. The log is opened by the first, so a gateway that only checks writes nothing. */
export interface Recorder {
  /** Resolves with the entry's seq once it, and every bundle that it names, is on disk. */
  decision(who: Actor, policy: Policy, judgement: Judgement): Promise<number>;
  event(event: AuditEvent, options?: { durable?: boolean }): Promise<number>;
  /** Notes that a changed policy was not taken, if this gateway has recorded anything. */
  policyFailure(message: string): Promise<void>;
  close(): Promise<void>;
}

export function createRecorder(data: DataPaths, tenant: string): Recorder {
  const stored = new WeakMap<Policy, Promise<void>>();
  let opening: Promise<AuditLog> | undefined;

  /** A failure is not kept: the next call tries again, and works once the disk has room. */
  function log(): Promise<AuditLog> {
    opening ??= import("../audit/log.js")
      .then(({ openAuditLog }) => {
        mkdirSync(data.root, { recursive: true, mode: 0o700 });
        return openAuditLog({ dir: data.audit, keyFile: data.auditKey, tenant });
      })
      .catch((error) => {
        opening = undefined;
        throw error;
      });
    return opening;
  }

  const event: Recorder["event"] = async (entry, options) => (await log()).append(entry, options);

  async function store({ layers, paths }: Policy): Promise<void> {
    for (const { bundle } of layers) await (await log()).storeBundle(bundle.hash, () => bundle.bytes);
    const policy = layers[0].bundle.hash;
    const details = { policy, layers: layers.map(({ bundle }) => bundle.hash), source: paths[0] ?? "default" };
    const load = { action: "policy.load", resource: "policy", resource_id: policy, result: "success" } as const;
    await event({ ...SYSTEM, ...load, details }, { durable: false });
  }

  return {
    event,
    async decision(who, policy, { input, decision }) {
      const storing = stored.get(policy) ?? store(policy);
      stored.set(policy, storing);
      await storing.catch((error) => {
        stored.delete(policy);
        throw error;
      });
      const [to] = input.tool === "Connect" ? input.network : [];
      const about = to
        ? { action: "network.connection", resource: "network", resource_id: `${to.host}:${to.port}` }
        : { action: "tool.decision", resource: "tool", resource_id: input.tool };
      const { effect, reasons, policy: hash } = decision;
      const layers = policy.layers.map(({ bundle }) => bundle.hash);
      const details = { effect, reasons, policy: hash, layers, evaluator: `gvagent ${VERSION}`, input };
      return event({ ...who, ...about, result: RESULTS[effect], details });
    },
    async policyFailure(message) {
      const load = { action: "policy.load", resource: "policy", resource_id: "", result: "error" } as const;
      if (opening) await event({ ...SYSTEM, ...load, details: { message } }).catch(() => {});
    },
    async close() {
      await (await opening?.catch(() => undefined))?.close();
    },
  };
}
