import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAuditLog } from "../../src/audit/log.js";
import { listSegments } from "../../src/audit/segments.js";
import { dataPaths } from "../../src/config/settings.js";
import { tempFolder } from "../support/folders.js";

export function event(details = {}, fields = {}) {
  return {
    actor: "ada",
    actor_type: "agent",
    action: "tool.result",
    resource: "tool",
    resource_id: "Bash",
    result: "success",
    details,
    ...fields,
  };
}

/** A new data folder, and the options that open its log. */
export function newLog(options = {}) {
  const { root, audit, auditKey } = dataPaths(tempFolder());
  return { root, dir: audit, keyFile: auditKey, ...options };
}

/** Opens the log, appends events one by one, and closes it. */
export async function write(where, events) {
  const log = await openAuditLog(where);
  const all = typeof events === "number" ? Array.from({ length: events }, (_, n) => event({ n })) : events;
  for (const each of all) await log.append(each, { durable: false });
  await log.close();
  return where;
}

export function linesOf(dir) {
  return listSegments(dir).flatMap((name) => readFileSync(join(dir, name), "utf8").split("\n").slice(0, -1));
}

export function entriesOf(dir) {
  return linesOf(dir).map((line) => JSON.parse(line));
}

export const FIRST_SEGMENT = "0000000000000000.jsonl";

/** Lets `change` alter the array of a segment's lines in place. */
export function editLines(dir, change, segment = FIRST_SEGMENT) {
  const lines = readFileSync(join(dir, segment), "utf8").split("\n").slice(0, -1);
  change(lines);
  writeFileSync(join(dir, segment), lines.map((line) => `${line}\n`).join(""));
}
