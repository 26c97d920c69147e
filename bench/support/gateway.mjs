import assert from "node:assert/strict";
import { join } from "node:path";
import { createGateway } from "../../dist/index.js";
import { tempFolder } from "./project.mjs";
import { CAT, checkProbe, PROBE } from "./workspace.mjs";

export const bash = (command) => ({ tool: "Bash", input: { command } });

export const policyFile = (guardrails) =>
  join(tempFolder({ "guardrails.yaml": JSON.stringify(guardrails, null, 2) }), "guardrails.yaml");

/** The sandbox is always named, so that a failure of bubblewrap never leads to this machine's Docker. */
export async function withGateway(options, work) {
  const gateway = await createGateway({ dataDir: tempFolder(), sandbox: "bubblewrap", ...options });
  try {
    return await work(gateway);
  } finally {
    await gateway.close();
  }
}

export function withSession({ workspace, ...options }, work) {
  return withGateway(options, async (gateway) => work(await gateway.openSession({ workspace })));
}

/** The output of a call that was allowed and succeeded. Any other throws. */
export function outputOf({ decision, status, isError, exitCode, output }) {
  assert.ok(
    decision.effect === "allow" && status === "ran" && !isError,
    `a call ended with ${exitCode ?? status}: ${output}`,
  );
  return output;
}

export async function catJob(session) {
  checkProbe(outputOf(await session.call(bash(PROBE))));
  return { run: () => session.call(bash(CAT.command)), check: (result) => assert.equal(outputOf(result), CAT.output) };
}
