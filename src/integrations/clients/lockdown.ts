import { OWN_SERVER } from "./client.js";

/** A call may wait ten minutes for approval and then run as long as the policy lets it, so the gateway keeps the time. */
export const CALL_TIMEOUT_S = 86_400;

export interface Launch {
  /** The command line of the gateway's MCP server. */
  server: readonly string[];
  workspace: string;
  /** The user's own arguments for the client. */
  args: readonly string[];
  /** A private folder that lasts as long as the client runs. */
  scratch: string;
}

/** How to start a client so that the gateway's tools are the only ones that reach the machine. */
export interface Lockdown {
  args: string[];
  env?: Record<string, string>;
  afterwards?(): void;
}

export function lockClaude({ server: [command, ...args], args: given }: Launch): Lockdown {
  const mcpServers = { [OWN_SERVER]: { command, args, timeout: CALL_TIMEOUT_S * 1000 } };
  return {
    args: [
      ...["--tools", "", "--mcp-config", JSON.stringify({ mcpServers }), "--allowedTools", `mcp__${OWN_SERVER}`],
      // A project's settings can run hooks on the host. These come last, so that no list above takes in a prompt.
      ...["--setting-sources", "user", "--strict-mcp-config", "--no-chrome"],
      ...given,
    ],
    // An `@path` would be read without a call.
    env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" },
  };
}
