import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseCheckpoint, signCheckpoint } from "../../src/audit/checkpoint.js";
import { parseSignerKey, parseVerifierKey } from "../../src/audit/keys.js";
import { openAuditLog } from "../../src/audit/log.js";
import { leafHash, Tree } from "../../src/audit/merkle.js";
import { listSegments } from "../../src/audit/segments.js";
import { dataPaths } from "../../src/config/settings.js";
import { tempFolder } from "../support/folders.js";

export function event(details = {}, fields = {}) {
  return {
    actor: "dev",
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

/** What an auditor would keep elsewhere. */
export function keep(dir) {
  const text = (file) => readFileSync(join(dir, file), "utf8");
  return { key: parseVerifierKey(text("verifier.key")), since: parseCheckpoint(text("checkpoint")) };
}

export async function rotate(where) {
  const log = await openAuditLog(where);
  await log.rotateKey("dev");
  await log.close();
  return where;
}

/** Does what whoever can write the folder can do: makes each line link to the one before it again. */
export function relink(lines) {
  lines.forEach((line, seq) => {
    const prev = seq === 0 ? "0".repeat(64) : leafHash(Buffer.from(lines[seq - 1]));
    lines[seq] = JSON.stringify({ ...JSON.parse(line), seq, prev });
  });
}

/** Does what whoever holds a private key can do: signs the log as it now stands. */
export function signAgain(dir, signer) {
  const tree = new Tree();
  for (const line of linesOf(dir)) tree.add(leafHash(Buffer.from(line)));
  writeFileSync(join(dir, "checkpoint"), signCheckpoint(tree, [signer]).signed);
  writeFileSync(join(dir, "verifier.key"), `${signer.verifier.text}\n`);
}

export function signerOf({ keyFile }) {
  return parseSignerKey(readFileSync(keyFile, "utf8"));
}

/** Every file under a folder, with its content. */
export function filesIn(dir) {
  const names = readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(dir, name), "utf8")]));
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
