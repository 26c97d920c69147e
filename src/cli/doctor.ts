import { diagnose } from "../gateway/doctor.js";
import { diagnoseHooks } from "../integrations/clients/doctor.js";
import { terminalText } from "./decision-text.js";
import { EXIT } from "./exit-codes.js";
import { gatewayOptions } from "./open-session.js";
import type { GatewayFlags } from "./options.js";

export async function doctor(flags: GatewayFlags): Promise<void> {
  const findings = [...(await diagnose(gatewayOptions(flags))), ...(await diagnoseHooks(flags.workspace))];
  const ok = findings.every(({ state }) => state !== "failed");
  const lines = findings.flatMap(({ name, state, detail, fix }) => [
    `${state.padEnd(7)}${name}: ${detail}`,
    ...(fix ? [`       ${fix}`] : []),
  ]);
  process.stdout.write(flags.json ? `${JSON.stringify({ ok, findings })}\n` : terminalText(lines));
  process.exitCode = ok ? EXIT.ok : EXIT.failed;
}
