import { isLoopback } from "../../analysis/destinations.js";
import { dataPaths } from "../../config/settings.js";
import { createService, type Service } from "../../integrations/mcp/service.js";
import { serveStdio } from "../../integrations/mcp/stdio.js";
import { bearerToken } from "../../integrations/mcp/token.js";
import { terminalText } from "../decision-text.js";
import { gatewayOptions } from "../open-session.js";
import type { GatewayFlags } from "../options.js";
import { questionText } from "./question.js";

export interface McpFlags extends GatewayFlags {
  servers?: string;
  http?: number;
  host: string;
  allowHost?: string[];
  maxSessions: number;
  idleTimeout: number;
}

function report(message: string): void {
  process.stderr.write(terminalText(`gvagent: ${message}`.split("\n")));
}

async function overHttp(service: Service, port: number, flags: McpFlags, stop: AbortSignal): Promise<void> {
  const { host, allowHost: allowedHosts = [], maxSessions, idleTimeout } = flags;
  // Node reads an empty address as every address.
  if (host === "") throw new Error("--host needs an address");
  const { token, source } = bearerToken(dataPaths());
  const onListening = (url: string): void => {
    report(`serving MCP at ${url} (the bearer token is in ${source})`);
    if (!isLoopback(host)) report("this is plain HTTP beyond loopback; put it behind TLS");
  };
  const options = { host, port, token, allowedHosts, maxSessions, idleMs: idleTimeout * 1000, onListening };
  await (await import("../../integrations/mcp/http.js")).serveHttp(service, options, stop);
}

export async function serve(flags: McpFlags): Promise<void> {
  const { workspace, servers, http } = flags;
  const stop = new AbortController();
  // Clients send one signal after another, and none of them may cut the checkpoint short.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  process.stderr.on("error", () => {});
  const service = await createService({ gateway: gatewayOptions(flags), workspace, servers, questionText, report });
  try {
    if (http === undefined) await serveStdio(service, process.stdin, process.stdout, stop.signal);
    else await overHttp(service, http, flags, stop.signal);
  } finally {
    await service.close();
  }
}
