import type { Command } from "commander";
import { withGatewayFlags } from "../options.js";

export function registerMcp(program: Command): void {
  withGatewayFlags(program.command("mcp"))
    .description("serve the gateway's tools to an MCP client")
    .action(async (flags) => (await import("./serve.js")).serve(flags));
}
