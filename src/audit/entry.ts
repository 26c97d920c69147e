import { randomUUID } from "node:crypto";

export interface AuditEvent {
  actor: string;
  actor_type: "user" | "agent" | "system";
  action: string;
  resource: string;
  resource_id: string;
  result: "success" | "denied" | "error" | "pending";
  details: object;
  session?: string;
  call_id?: string;
  ip?: string;
  ua?: string;
}

export interface AuditEntry extends AuditEvent {
  seq: number;
  prev: string;
  v: number;
  ts: string;
  event_id: string;
  tenant?: string;
  details: Record<string, unknown>;
  ip: string;
  ua: string;
}

export const FORMAT_VERSION = 1;
export const FIRST_PREV = "0".repeat(64);
export const MAX_LINE_BYTES = 256 * 2 ** 20;
/** Actions that begin with this are the log's own, and a verifier acts on them. */
export const OWN_ACTIONS = "audit.";

const EVENT_TEXTS = ["actor", "actor_type", "action", "resource", "resource_id", "result"] as const;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function checkEvent(event: Partial<Record<keyof AuditEvent, unknown>>): void {
  for (const field of EVENT_TEXTS) {
    if (typeof event[field] !== "string") throw new Error(`"${field}" is not a string`);
  }
  if (!isRecord(event.details)) throw new Error(`"details" is not an object`);
}

/** The bytes that every line begins with. They tie it to its place, so a chain is checked without parsing JSON. */
export function linkText(seq: number, prev: string): string {
  return `{"seq":${seq},"prev":"${prev}",`;
}

/** The part of a line that does not depend on its place in the chain: a JSON object of its own. */
export function encodeEvent(event: AuditEvent, tenant: string | undefined): string {
  checkEvent(event);
  const body = JSON.stringify({
    event_id: randomUUID(),
    tenant,
    session: event.session,
    call_id: event.call_id,
    actor: event.actor,
    actor_type: event.actor_type,
    action: event.action,
    resource: event.resource,
    resource_id: event.resource_id,
    result: event.result,
    details: event.details,
    ip: event.ip ?? "",
    ua: event.ua ?? "",
  });
  if (body.length > MAX_LINE_BYTES / 4 && Buffer.byteLength(body) > MAX_LINE_BYTES - 1024) {
    throw new Error(`the entry is larger than ${MAX_LINE_BYTES / 2 ** 20} MiB`);
  }
  return body;
}

export function parseEntry(line: string): AuditEntry {
  const entry: unknown = JSON.parse(line);
  if (!isRecord(entry)) throw new Error("it is not an object");
  checkEvent(entry);
  if (!Number.isSafeInteger(entry.seq)) throw new Error(`"seq" is not a whole number`);
  if (typeof entry.ts !== "string") throw new Error(`"ts" is not a string`);
  return entry as unknown as AuditEntry;
}
