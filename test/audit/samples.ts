// Entries of each kind that the gateway writes.
import { openAuditLog } from "../../src/audit/log.js";
import { sha256 } from "../../src/audit/merkle.js";
import { event } from "./support.js";

export const BUNDLE = "a policy bundle";
export const POLICY = sha256(BUNDLE);
const RESULTS = { allow: "success", ask: "pending", deny: "denied" };

export function decision(effect, tool, request, rule, fields = {}) {
  const input = {
    tool,
    request,
    commands: [],
    files: [],
    network: [],
    unknown: [],
    principal: { user: "dev", tenant: "acme", roles: [] },
    session: { id: "s1", workspace: "/w", home: "/home/dev", labels: [] },
    time: "2027-01-04T12:00:00.000Z",
    sandboxed: true,
  };
  const reasons = rule ? [{ rule, message: `because of ${rule}` }] : [];
  return event(
    { effect, reasons, policy: POLICY, layers: [POLICY], evaluator: "1", input },
    { action: "tool.decision", resource_id: tool, result: RESULTS[effect], session: "s1", ...fields },
  );
}

const connection = (address) => ({ action: "network.connection", resource: "network", resource_id: address });
const ofSession = (action, resource) => ({ action, resource, resource_id: "s1", session: "s1" });
const output = { sha256: sha256("ok\n"), bytes: 3 };

export const SESSION = [
  event(
    { policy: POLICY, layers: [POLICY], source: "/p" },
    { action: "policy.load", resource: "policy", resource_id: POLICY },
  ),
  event({ workspace: "/w", sandbox: "bubblewrap" }, ofSession("session.start", "session")),
  decision("ask", "Bash", { command: "git push # café" }, "commands.confirm", { call_id: "c1" }),
  event(
    { approver: "ops", scope: "once", decision_seq: 2 },
    { action: "tool.approval", actor: "ops", actor_type: "user", session: "s1", call_id: "c1" },
  ),
  decision("allow", "Connect", {}, undefined, { ...connection("example.com:443"), call_id: "c1" }),
  event({ exit_code: 0, is_error: false, duration_ms: 12, output }, { session: "s1", call_id: "c1" }),
  decision("deny", "Read", { file_path: "/w/.env" }, "filesystem.deny", { session: "s2", call_id: "c2" }),
  decision("deny", "Connect", {}, "network.deny", { ...connection("[2001:db8::1]:80"), session: "s2" }),
  event({ path: "/w/.mcp.json", moved_to: "/d/aside/1" }, ofSession("file.set_aside", "file")),
  event({}, ofSession("session.end", "session")),
];

export async function writeSession(where, events = SESSION) {
  const log = await openAuditLog({ tenant: "acme", ...where });
  await log.storeBundle(POLICY, () => Buffer.from(BUNDLE));
  for (const each of events) await log.append(each, { durable: false });
  await log.close();
  return where;
}
