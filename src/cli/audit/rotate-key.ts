import { openAuditLog } from "../../audit/log.js";
import { requireLog } from "../../audit/read.js";
import { dataPaths } from "../../config/settings.js";
import { print } from "./output.js";

export async function rotateKey(): Promise<void> {
  const { audit, auditKey } = dataPaths();
  requireLog(audit);
  const log = await openAuditLog({ dir: audit, keyFile: auditKey });
  const actor = process.env.USER || `uid ${process.getuid?.()}`;
  const { seq, verifierKey } = await log.rotateKey(actor).finally(log.close);
  process.stderr.write(`Entry ${seq} records the rotation. Keep this verifier key somewhere else:\n`);
  await print([verifierKey]);
}
