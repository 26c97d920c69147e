import { resolve } from "node:path";
import type { Client } from "../integrations/clients/client.js";
import { launchClient } from "../integrations/clients/launch.js";
import type { GatewayFlags } from "./options.js";
import { ownCommand } from "./setup-flags.js";

export async function launch(
  client: Client,
  args: string[],
  flags: GatewayFlags & { servers?: string },
): Promise<void> {
  const { workspace = ".", sandbox, image, runtime } = flags;
  const servers = flags.servers && resolve(flags.servers);
  const choices = Object.entries({ sandbox, image, runtime, servers }).flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  const server = await ownCommand(["mcp", ...choices], { ...flags, workspace });
  process.exitCode = await launchClient(client, { server, workspace, args });
}
