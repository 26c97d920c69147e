import { homedir } from "node:os";
import { join, resolve } from "node:path";

export interface DataPaths {
  root: string;
  /** Safe to hand to an auditor: it holds no private key. */
  audit: string;
  auditKey: string;
  /** Scratch space of the sessions that are open now. */
  run: string;
  log: string;
}

export function dataPaths(dataDir?: string): DataPaths {
  const root = resolve(dataDir ?? (process.env.GVAGENT_DATA_DIR || join(homedir(), ".gvagent")));
  return {
    root,
    audit: join(root, "audit"),
    auditKey: join(root, "keys", "audit.key"),
    run: join(root, "run"),
    log: join(root, "logs", "agent.log"),
  };
}
