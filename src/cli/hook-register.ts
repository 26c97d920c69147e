import { Argument, type Command, Option } from "commander";
import { CLIENTS, type Client } from "../integrations/clients/client.js";
import { type GatewayFlags, withGatewayFlags } from "./options.js";

export interface HookFlags extends GatewayFlags {
  skipPrompts?: boolean;
}

function forClient(program: Command, name: string, description: string): Command {
  return withGatewayFlags(program.command(name))
    .description(description)
    .addArgument(new Argument("<client>").choices(CLIENTS));
}

function withHookFlags(command: Command): Command {
  return command
    .option("--skip-prompts", "Claude Code only: what the policy allows runs without the client's own prompt")
    .hook("preAction", () => {
      const client: Client = command.processedArgs[0];
      if (command.opts().skipPrompts && client !== "claude")
        throw new Error(`--skip-prompts: a hook cannot approve a call in ${client}`);
    });
}

export function registerClients(program: Command): void {
  withHookFlags(forClient(program, "hook", "decide and record the call that an agent's hook gives on stdin"))
    .addOption(new Option("--resident <socket>").hideHelp())
    .action(async (client, flags) => (await import("./hook.js")).hook(client, flags));

  withHookFlags(forClient(program, "setup", "put the hook in an agent's settings"))
    .option("--undo", "take it out again")
    .action(async (client, flags) => (await import("./setup.js")).setup(client, flags));

  forClient(program, "launch", "start an agent with its own tools off, and the gateway's on")
    .addOption(new Option("--servers <file>", "other MCP servers, as for `gvagent mcp`").env("GVAGENT_MCP_SERVERS"))
    .argument("[args...]", "the agent's own arguments, after --")
    .action(async (client, args, flags) => (await import("./launch.js")).launch(client, args, flags));
}
