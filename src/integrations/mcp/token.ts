import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DataPaths } from "../../config/settings.js";

const VARIABLE = "GVAGENT_MCP_TOKEN";

function storedIn(file: string): string {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(file, `${randomBytes(32).toString("hex")}\n`, { flag: "wx", mode: 0o600, flush: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return readFileSync(file, "utf8");
}

/** The operator's token, or else one that is made once and kept with the keys. */
export function bearerToken(data: DataPaths): { token: string; source: string } {
  const given = process.env[VARIABLE];
  const source = given === undefined ? join(dirname(data.auditKey), "mcp.token") : VARIABLE;
  const token = (given ?? storedIn(source)).trim();
  if (!/^[!-~]{16,}$/.test(token))
    throw new Error(`${source}: a token needs at least 16 ASCII characters, and no space`);
  return { token, source };
}
