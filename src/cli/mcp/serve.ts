import { createService } from "../../integrations/mcp/service.js";
import { serveStdio } from "../../integrations/mcp/stdio.js";
import { terminalText } from "../decision-text.js";
import { gatewayOptions } from "../open-session.js";
import type { GatewayFlags } from "../options.js";
import { questionText } from "./question.js";

function report(message: string): void {
  process.stderr.write(terminalText(`gvagent: ${message}`.split("\n")));
}

export async function serve(flags: GatewayFlags): Promise<void> {
  const stop = new AbortController();
  // Clients send one signal after another, and none of them may cut the checkpoint short.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  process.stderr.on("error", () => {});
  const service = await createService({
    gateway: gatewayOptions(flags),
    workspace: flags.workspace,
    questionText,
    report,
  });
  try {
    await serveStdio(service, process.stdin, process.stdout, stop.signal);
  } finally {
    await service.close();
  }
}
