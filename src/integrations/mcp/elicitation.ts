import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { ElicitRequestFormParams, RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Answer } from "../../gateway/approvals.js";

/** The gateway has the deadline, and withdraws the question through its signal. */
export const NO_TIMEOUT = 2 ** 31 - 1;

const FORM: ElicitRequestFormParams["requestedSchema"] = {
  type: "object",
  properties: {
    allow: {
      type: "string",
      title: "Allow it?",
      enum: ["no", "once", "session"],
      enumNames: ["No", "Once", "For this session"],
    },
  },
  required: ["allow"],
};

/** Asks the client's user. Over HTTP the question travels on the stream of `relatedRequestId`. */
export async function elicit(
  server: Server,
  message: string,
  options: { signal: AbortSignal; relatedRequestId: RequestId | undefined },
): Promise<Answer> {
  if (!server.getClientCapabilities()?.elicitation?.form)
    throw new Error("this MCP client cannot put a question to its user (it has no elicitation)");
  const form = { message, requestedSchema: FORM };
  const { action, content } = await server.elicitInput(form, { ...options, timeout: NO_TIMEOUT });
  const scope = action === "accept" && content?.allow;
  return (scope === "once" || scope === "session") && scope;
}
