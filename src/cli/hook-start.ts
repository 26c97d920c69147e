import { writeSync } from "node:fs";
import { CLIENTS } from "../integrations/clients/client.js";
import { failureOf } from "../integrations/hooks/answer.js";

/** Below the limit in the command that `setup` writes, which is below the client's own. */
const DEADLINE_S = 20;

export function finish(answer: string): never {
  writeSync(1, answer);
  process.exit(0);
}

/**
 * Runs before the flags are read. From here on, a crash or a delay is a denial. It ends the process
 * if a resident gateway answers, and returns if this process has to.
 */
export async function startHook([name, ...flags]: string[]): Promise<void> {
  const client = CLIENTS.find((each) => each === name);
  if (!client || flags.some((flag) => ["--resident", "--help", "-h"].includes(flag))) return;
  const fail = (error: unknown): never => finish(failureOf(client, error));
  const seconds = Number(process.env.GVAGENT_HOOK_DEADLINE_S) || DEADLINE_S;
  process.on("uncaughtException", fail);
  const deadline = setTimeout(() => fail(`it had no answer within ${seconds} s`), seconds * 1000);
  // A usage error ends with exit code 2 and its message, which blocks as well.
  process.once("beforeExit", () => process.exitCode || fail("it ended without an answer"));
  deadline.unref();
  const { relay, residentSocket } = await import("../integrations/hooks/relay.js");
  const socket = residentSocket();
  const answer = socket && (await relay(socket).catch(fail));
  if (answer) finish(answer);
}
