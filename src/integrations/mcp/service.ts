import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { dataPaths } from "../../config/settings.js";
import type { OnAsk, Question } from "../../gateway/approvals.js";
import { createGateway, type GatewayOptions } from "../../gateway/gateway.js";
import { rootsOf } from "../../gateway/place.js";
import { type Connection, openConnection } from "./connection.js";
import { readConfiguration, variablesOf } from "./proxy/configuration.js";
import { openPins } from "./proxy/pins.js";

export interface ServiceOptions {
  gateway: Omit<GatewayOptions, "onAsk">;
  workspace?: string;
  /** The operator's file of other MCP servers. */
  servers?: string;
  /** The text of a question, safe for the client to show. */
  questionText(question: Question): string;
  /** Tells the operator something. */
  report(message: string): void;
}

/** One gateway, and a session of it for each client. */
export interface Service {
  serve(transport: Transport): Promise<Connection>;
  /** Ends every session, and signs a checkpoint. */
  close(): Promise<void>;
}

export async function createService(options: ServiceOptions): Promise<Service> {
  const { questionText, report } = options;
  const { workspace } = rootsOf(options.workspace ?? ".");
  const configuration = options.servers === undefined ? undefined : readConfiguration(options.servers, workspace);
  const secrecy = configuration && { reserved: [configuration.path], variables: variablesOf(configuration) };
  const others = { servers: configuration?.servers ?? [], pins: openPins(dataPaths(options.gateway.dataDir)), report };
  const connections = new Map<string, Connection>();
  const onAsk: OnAsk = (question) =>
    connections.get(question.session)?.ask(questionText(question), question.signal) ?? false;
  const gateway = await createGateway({ ...options.gateway, onAsk });

  return {
    async serve(transport) {
      const session = await gateway.openSession({ workspace, ...secrecy });
      const connection = await openConnection(session, transport, others);
      connections.set(session.id, connection);
      void connection.ended.then(() => connections.delete(session.id));
      return connection;
    },
    async close() {
      await Promise.allSettled(Array.from(connections.values(), (connection) => connection.close()));
      await gateway.close();
    },
  };
}
