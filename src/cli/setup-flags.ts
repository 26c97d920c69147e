import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { createGateway } from "../gateway/gateway.js";
import type { GatewayFlags } from "./options.js";

/**
 * The command line with which a client starts this installation under the same policy, from any folder. It throws if
 * the policy does not load, since the client would hide the cause.
 */
export async function ownCommand(
  words: string[],
  { policy = [], policyKey, workspace }: GatewayFlags,
): Promise<string[]> {
  await (await createGateway({ policy, policyKey })).close();
  const paths = [...policy.map((path) => ["--policy", path]), ["--policy-key", policyKey], ["--workspace", workspace]];
  const flags = paths.flatMap(([flag = "", path]) => (path ? [flag, resolve(path)] : []));
  return [process.execPath, realpathSync(process.argv[1] ?? ""), ...words, ...flags];
}
