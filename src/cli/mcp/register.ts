import { type Command, InvalidArgumentError, Option } from "commander";
import { collect, positiveInteger, withGatewayFlags } from "../options.js";

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

export function registerMcp(program: Command): void {
  const mcp = withGatewayFlags(program.command("mcp"))
    .description("serve the gateway's tools to an MCP client, on stdio or HTTP")
    .addOption(new Option("--servers <file>", 'other MCP servers, as {"mcpServers": …}').env("GVAGENT_MCP_SERVERS"))
    .option("--http <port>", "serve streamable HTTP on this port (0: any free one)", portNumber)
    .option("--host <address>", "the address that --http listens on", "127.0.0.1")
    .option("--allow-host <name>", "another name by which clients reach --http; repeatable", collect)
    .option("--max-sessions <count>", "the most HTTP sessions at once", positiveInteger, 32)
    .option("--idle-timeout <seconds>", "when an unused HTTP session ends", positiveInteger, 1800)
    .action(async (flags) => (await import("./serve.js")).serve(flags));

  mcp
    .command("changes")
    .description("show the tools of other servers that are withheld because they are new or changed")
    .action(async () => (await import("./changes.js")).showChanges());

  mcp
    .command("approve")
    .description("approve tools as `changes` shows them")
    .argument("<id...>", "as `changes` prints it")
    .action(async (ids) => (await import("./changes.js")).approve(ids));
}
