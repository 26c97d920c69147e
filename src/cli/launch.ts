import type { Client } from "../integrations/clients/client.js";
import { launchClient } from "../integrations/clients/launch.js";
import type { GatewayFlags } from "./options.js";
import { ownCommand } from "./setup-flags.js";

export async function launch(client: Client, args: string[], flags: GatewayFlags): Promise<void> {
  const { workspace = ".", sandbox, image, runtime } = flags;
  const choices = Object.entries({ sandbox, image, runtime }).flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  const server = await ownCommand(["mcp", ...choices], { ...flags, workspace });
  process.exitCode = await launchClient(client, { server, workspace, args });
}
