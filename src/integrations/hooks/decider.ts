import { resolve } from "node:path";
import { analyzePath } from "../../analysis/analyze.js";
import { createGateway, type GatewayOptions } from "../../gateway/gateway.js";
import type { Session } from "../../gateway/session.js";
import type { ForeignCall } from "../../gateway/session-vet.js";
import { refusalText } from "../../gateway/wording.js";
import type { Decision } from "../../policy/decision.js";
import { TOOLS } from "../../tools/tools.js";
import type { Client } from "../clients/client.js";
import { factsOf, requestOf } from "../mcp/proxy/facts.js";
import { answerOf, failureOf, PASS } from "./answer.js";
import { guardWiring, withoutOwnFiles } from "./client-files.js";
import { type HookEvent, parseEvent } from "./event.js";
import type { Part } from "./parts.js";
import { translate } from "./translate.js";
import { workspaceOf } from "./workspace.js";

export interface HookOptions extends Pick<GatewayOptions, "policy" | "policyKey"> {
  client: Client;
  workspace?: string;
  /** A command, file or URL that the policy allows needs no approval in the client. */
  skipPrompts?: boolean;
}

export interface Decider {
  /** The answer to an event's text, for a hook that was started in `startedIn`. A failure is a denial. */
  answer(text: string, startedIn: string): Promise<string>;
  close(): Promise<void>;
}

function foreign(client: Client, event: HookEvent, { tool, input, also = [], mcp, ...part }: Part): ForeignCall {
  const cwd = resolve(event.cwd, part.cwd ?? ".");
  return {
    tool,
    input,
    cwd,
    // Codex runs a call that a hook asks about. Gemini CLI hangs when headless, and else asks even past its own denials.
    asks: client === "claude",
    amend(subject, place) {
      const where = { ...place, cwd, programs: place.policy.programs };
      const more = also.flatMap(({ path, access }) => analyzePath(path, [access], where).files);
      const known = mcp ? factsOf({ name: mcp.tool, inputSchema: { type: "object" } }, input, where) : subject.facts;
      const facts = { ...known, files: [...known.files, ...more] };
      guardWiring(facts, place, client);
      facts.files = withoutOwnFiles(facts.files, place, client, event.transcript_path ?? "");
      return { ...subject, facts, ...(mcp && { mcp, request: requestOf(input, known) }) };
    },
  };
}

function reasonsText(decision: Decision): string {
  return refusalText(decision).replace(/^.*\n/, "");
}

export async function openDecider({
  client,
  skipPrompts,
  workspace,
  policy,
  policyKey,
}: HookOptions): Promise<Decider> {
  const gateway = await createGateway({ policy, policyKey });
  const sessions = new Map<string, Session>();

  async function sessionOf(event: HookEvent, startedIn: string): Promise<Session> {
    const options = {
      id: `${client}:${event.session_id}`,
      workspace: workspace ?? workspaceOf(client, startedIn, event.cwd),
      sandboxed: false,
    };
    const key = JSON.stringify(options);
    const session = sessions.get(key) ?? (await gateway.openSession(options));
    sessions.set(key, session);
    return session;
  }

  async function answer(text: string, startedIn: string): Promise<string> {
    const event = parseEvent(text);
    const [first, ...rest] = translate(client, event).map((part) => foreign(client, event, part));
    if (!first) return PASS;
    const { decision, refused } = await (await sessionOf(event, startedIn)).vet([first, ...rest]);
    if (decision.effect === "deny") return answerOf(client, "deny", refusalText(decision));
    if (refused) return answerOf(client, "deny", refusalText(decision, "this client's hooks cannot ask for it"));
    if (decision.effect === "ask") return answerOf(client, "ask", `This needs approval.\n${reasonsText(decision)}`);
    // Other tools, such as the one that presents a plan, have a prompt that is not about permission.
    const isApproved = skipPrompts && TOOLS.some(({ name }) => name === first.tool);
    return isApproved ? answerOf(client, "allow", "The policy allows it.") : PASS;
  }

  return {
    answer: (text, startedIn) => answer(text, startedIn).catch((error) => failureOf(client, error)),
    close: gateway.close,
  };
}
