import { fdatasyncSync, ftruncateSync, writeSync } from "node:fs";
import { join } from "node:path";
import { type AuditEvent, encodeEvent, OWN_ACTIONS } from "./entry.js";
import { storeFile, withFile } from "./files.js";
import { sha256 } from "./merkle.js";
import { chainEvents, type Tip } from "./tip.js";

export const RECOVER_ACTION = `${OWN_ACTIONS}recover`;
export const TORN_FOLDER = "torn";

export function tornFile(hash: string): string {
  return `${TORN_FOLDER}/${hash}.torn`;
}

/**
 * Copies an unfinished last line aside and puts an entry that says so in its place. The entry is written over the
 * line before the rest is cut off, so at no moment does the log look as though nothing had happened.
 */
export function setTornLineAside(dir: string, from: Tip, torn: Buffer, tenant: string | undefined): Tip {
  const hash = sha256(torn);
  storeFile(join(dir, tornFile(hash)), torn);
  const event: AuditEvent = {
    actor: "gvagent",
    actor_type: "system",
    action: RECOVER_ACTION,
    resource: "segment",
    resource_id: from.segment,
    result: "success",
    details: { offset: from.offset, bytes: torn.length, sha256: hash, file: tornFile(hash) },
  };
  const { bytes, tip } = chainEvents(from, [encodeEvent(event, tenant)]);
  withFile(join(dir, from.segment), "r+", (fd) => {
    for (let done = 0; done < bytes.length; )
      done += writeSync(fd, bytes, done, bytes.length - done, from.offset + done);
    ftruncateSync(fd, tip.offset);
    fdatasyncSync(fd);
  });
  return tip;
}
