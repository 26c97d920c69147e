import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolRequest,
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import type { OnAsk, Question } from "../../gateway/approvals.js";
import { createGateway, type GatewayOptions } from "../../gateway/gateway.js";
import { VERSION } from "../../version.js";
import { toolDefinitions } from "../sdk/definitions.js";
import { resultText } from "../sdk/result-text.js";
import { elicit } from "./elicitation.js";

const PROGRESS_MS = 1000;
/** With the SDK's own schema, bad parameters are answered as an internal error. With this one, as what they are. */
const ANY_CALL = CallToolRequestSchema.pick({ method: true }).loose();

export interface ServiceOptions {
  gateway: Omit<GatewayOptions, "onAsk">;
  workspace?: string;
  /** The text of a question, safe for the client to show. */
  questionText(question: Question): string;
  /** Tells the operator something. */
  report(message: string): void;
}

/** One MCP client, with a session and a sandbox of its own. They end when its transport closes. */
export interface Served {
  /** Resolves when the requests that are now in hand have been answered. */
  answered(): Promise<unknown>;
}

export interface Service {
  serve(transport: Transport): Promise<Served>;
  /** Ends every session, and signs a checkpoint. */
  close(): Promise<void>;
}

export async function createService(options: ServiceOptions): Promise<Service> {
  const { workspace, questionText, report } = options;
  const askers = new Map<string, OnAsk>();
  const onAsk: OnAsk = (question) => askers.get(question.session)?.(question) ?? false;
  const gateway = await createGateway({ ...options.gateway, onAsk });
  const own = toolDefinitions();

  async function serve(transport: Transport): Promise<Served> {
    const session = await gateway.openSession({ workspace });
    const instructions = `These tools work in a sandbox, under a policy. The workspace is ${session.workspace}.`;
    const server = new Server({ name: "gvagent", version: VERSION }, { capabilities: { tools: {} }, instructions });
    const inHand = new Map<RequestId, Promise<unknown>>();

    function track<T>(id: RequestId, work: Promise<T>): Promise<T> {
      inHand.set(id, work);
      return work.finally(() => inHand.delete(id));
    }

    askers.set(session.id, (question) =>
      elicit(server, questionText(question), { signal: question.signal, relatedRequestId: [...inHand.keys()].at(-1) }),
    );
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: own }));
    server.setRequestHandler(ANY_CALL, async (request, { requestId, signal, sendNotification }) => {
      const { name: tool, arguments: input = {}, _meta: { progressToken } = {} } = (request as CallToolRequest).params;
      let progress = 0;
      const beat = (token: RequestId): void => {
        const params = { progressToken: token, progress: ++progress, message: `${tool}: ${progress} s` };
        sendNotification({ method: "notifications/progress", params }).catch(() => {});
      };
      const pulse = progressToken === undefined ? undefined : setInterval(beat, PROGRESS_MS, progressToken);
      const result = await track(requestId, session.call({ tool, input }, { signal }));
      clearInterval(pulse);
      return { content: [{ type: "text", text: resultText(result) }], isError: result.isError };
    });
    // If the sandbox cannot start, the first call says why.
    server.oninitialized = () => void session.start().catch(() => {});
    server.onclose = () => {
      askers.delete(session.id);
      session.close().then(
        (notes) => notes.forEach(report),
        (error) => report(error.message),
      );
    };
    await server.connect(transport);
    return { answered: () => Promise.allSettled(inHand.values()) };
  }

  return { serve, close: gateway.close };
}
