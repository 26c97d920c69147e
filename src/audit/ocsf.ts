// Entries as events of the Open Cybersecurity Schema Framework: https://github.com/ocsf/ocsf-schema
import { isIP } from "node:net";
import type { AuditEntry } from "./entry.js";
import { reasonsOf, subjectOf, textOf } from "./outline.js";

const VERSION = "1.8.0";

/** An enumerated value and its caption. */
type Named = readonly [number, string];

const NETWORK_ACTIVITY = {
  class_uid: 4001,
  class_name: "Network Activity",
  category_uid: 4,
  category_name: "Network Activity",
};
const API_ACTIVITY = {
  class_uid: 6003,
  class_name: "API Activity",
  category_uid: 6,
  category_name: "Application Activity",
};

const STATUSES = new Map<string, Named>([
  ["success", [1, "Success"]],
  ["denied", [2, "Failure"]],
  ["error", [2, "Failure"]],
]);
const ALLOWED = { action_id: 1, action: "Allowed", disposition_id: 1, disposition: "Allowed" };
const DENIED = { action_id: 2, action: "Denied", disposition_id: 2, disposition: "Blocked" };
const CONTROLS = new Map<unknown, object>([
  ["allow", ALLOWED],
  ["deny", DENIED],
  ["ask", { action_id: 99, action: "Ask", disposition_id: 23, disposition: "Challenge" }],
]);

/** What the policy, or the person who was asked, did about a call. */
function control(entry: AuditEntry): object | undefined {
  if (entry.action === "tool.approval") return entry.result === "success" ? ALLOWED : DENIED;
  const outcome = CONTROLS.get(entry.details.effect);
  const rules = reasonsOf(entry).map(({ rule }) => rule);
  return outcome && { policy: { uid: textOf(entry.details.policy), name: rules.join(", ") || undefined }, ...outcome };
}

function destination(address: string): object {
  const [, bracketed = address, port] = /^(.*):(\d{1,5})$/s.exec(address) ?? [];
  const host = bracketed.replace(/^\[(.*)\]$/s, "$1");
  return { [isIP(host) ? "ip" : "hostname"]: host, port: port === undefined ? undefined : Number(port) };
}

function classOf(entry: AuditEntry) {
  const { action, resource, resource_id, result } = entry;
  if (action === "network.connection") {
    const activity: Named = result === "success" ? [1, "Open"] : [5, "Refuse"];
    return { kind: NETWORK_ACTIVITY, activity, fields: { dst_endpoint: destination(resource_id) } };
  }
  const activity: Named = [99, action];
  const api = { operation: action, request: entry.call_id === undefined ? undefined : { uid: entry.call_id } };
  return { kind: API_ACTIVITY, activity, fields: { api, resources: [{ type: resource, name: resource_id }] } };
}

export function toOcsf(entry: AuditEntry): object {
  const { kind, activity, fields } = classOf(entry);
  const [status_id, status] = STATUSES.get(entry.result) ?? [99, entry.result];
  const [severity_id, severity] = entry.result === "denied" ? [3, "Medium"] : [1, "Informational"];
  const reasons = reasonsOf(entry).map(({ message }) => message);
  return {
    activity_id: activity[0],
    activity_name: activity[1],
    type_uid: kind.class_uid * 100 + activity[0],
    time: Date.parse(entry.ts),
    message: subjectOf(entry),
    severity_id,
    severity,
    status_id,
    status,
    status_code: entry.result,
    status_detail: reasons.join("\n") || undefined,
    actor: { user: { name: entry.actor }, session: entry.session === undefined ? undefined : { uid: entry.session } },
    src_endpoint: { name: "gvagent", ip: isIP(entry.ip) ? entry.ip : undefined },
    metadata: {
      version: VERSION,
      product: { name: "gvagent", vendor_name: "gvagent" },
      profiles: ["host", "security_control"],
      uid: entry.event_id,
      sequence: entry.seq,
      event_code: entry.action,
      correlation_uid: entry.call_id,
      tenant_uid: entry.tenant,
      original_time: entry.ts,
    },
    unmapped: { prev: entry.prev, actor_type: entry.actor_type, ua: entry.ua, details: entry.details },
    // Last, because V8 is several times slower to add fields after a spread.
    ...kind,
    ...fields,
    ...control(entry),
  };
}
