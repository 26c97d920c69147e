import type { AuditEntry } from "./entry.js";
import { reasonsOf, toolOf } from "./outline.js";

/** An entry must meet every condition that is given. */
export interface Filter {
  /** Milliseconds since 1970: from `since` on, and before `until`. */
  since?: number;
  until?: number;
  session?: string;
  call?: string;
  actor?: string;
  /** `action` and `rule` also cover the dotted names under them. */
  action?: string;
  rule?: string;
  tool?: string;
  effect?: string;
}

function isUnder(name: string, wanted: string): boolean {
  return name === wanted || name.startsWith(`${wanted}.`);
}

export function matches(entry: AuditEntry, filter: Filter): boolean {
  const { since, until, session, call, actor, action, rule, tool, effect } = filter;
  return (
    (session === undefined || entry.session === session) &&
    (call === undefined || entry.call_id === call) &&
    (actor === undefined || entry.actor === actor) &&
    (action === undefined || isUnder(entry.action, action)) &&
    (effect === undefined || entry.details.effect === effect) &&
    (tool === undefined || toolOf(entry) === tool) &&
    (rule === undefined || reasonsOf(entry).some((reason) => isUnder(reason.rule, rule))) &&
    (since === undefined || Date.parse(entry.ts) >= since) &&
    (until === undefined || Date.parse(entry.ts) < until)
  );
}
