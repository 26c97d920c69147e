// What the gateway's entries say in `details`. A log may come from anywhere, so no field is assumed to be there.
import { type AuditEntry, isRecord } from "./entry.js";

export interface Reason {
  rule: string;
  message: string;
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

export function recordOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function toolOf({ resource, resource_id, details }: AuditEntry): string | undefined {
  return resource === "tool" ? resource_id : textOf(recordOf(details.input).tool);
}

export function reasonsOf({ details }: AuditEntry): Reason[] {
  const reasons = Array.isArray(details.reasons) ? details.reasons.map(recordOf) : [];
  return reasons.map(({ rule, message }) => ({ rule: textOf(rule) ?? "", message: textOf(message) ?? "" }));
}

function labelled(before: string, value: unknown, after = ""): string | undefined {
  const text = textOf(value);
  return text === undefined ? undefined : before + text + after;
}

function partsOf({ action, resource_id, details }: AuditEntry): unknown[] {
  switch (action) {
    case "tool.decision": {
      const { request } = recordOf(details.input);
      const { command, file_path, url, pattern } = recordOf(request);
      return [command ?? file_path ?? url ?? pattern ?? JSON.stringify(request)];
    }
    case "tool.approval":
      return [
        labelled("decision ", details.decision_seq),
        labelled("approver ", details.approver),
        labelled("scope ", details.scope),
      ];
    case "tool.result":
      return [
        labelled("exit ", details.exit_code),
        labelled("", details.duration_ms, " ms"),
        labelled("", recordOf(details.output).bytes, " bytes"),
        labelled("limit ", details.limit),
      ];
    case "policy.load":
      return [details.source, details.policy];
    case "session.start":
      return [details.workspace, details.sandbox];
    case "file.set_aside":
      return [details.path, labelled("moved to ", details.moved_to)];
    default:
      return [resource_id];
  }
}

/** What the entry is about, in a few words: the command, the path, the host, the outcome. It is users' text. */
export function subjectOf(entry: AuditEntry): string {
  return partsOf(entry).map(textOf).filter(Boolean).join(", ");
}
