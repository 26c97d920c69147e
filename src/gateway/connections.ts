import { isAddress } from "../analysis/destinations.js";
import { noFacts } from "../analysis/facts.js";
import type { ConnectionFact } from "../policy/input.js";
import type { Connection, Verdict } from "../sandbox/egress/connection.js";
import type { Approval } from "./approvals.js";
import type { Judgement, Subject } from "./judge.js";
import type { SessionCore } from "./session-core.js";
import { connectionText } from "./wording.js";

/** Judges what the proxy asks about, with the policy that judges calls. */
export interface Connections {
  decide(connection: Connection, signal: AbortSignal): Promise<Verdict>;
  /** Records a refusal that the proxy made by itself. */
  refused(connection: Connection, message: string): void;
  /** An approved call is not asked about again when it reaches the hosts that it named. */
  carryOver(judgement: Judgement, approval: Approval): void;
  /** Forgets all answers but those for the session. A package manager's many connections are one question. */
  endOfCalls(): void;
}

export function connectionSubject(connection: Connection): Subject {
  const fact: ConnectionFact = { ...connection, ...(isAddress(connection.host) && { ip: true }) };
  return { tool: "Connect", request: { ...connection }, facts: { ...noFacts(), network: [fact] } };
}

export function createConnections(core: SessionCore): Connections {
  const { recorder, approvals } = core.shared;
  const answers = new Map<string, Promise<Approval>>();
  const lasting = new Set<string>();

  function keysOf({ decision }: Judgement, host: string, port: number): string[] {
    return decision.reasons.map(({ rule, pattern }) => JSON.stringify([decision.policy, rule, pattern, host, port]));
  }

  function approve(judgement: Judgement, { host, port }: Connection): Promise<Approval> {
    const keys = keysOf(judgement, host, port);
    const anyPort = keysOf(judgement, host, 0);
    const given = keys.map((key, i) => answers.get(key) ?? answers.get(anyPort[i] ?? ""));
    if (given.every((answer) => answer !== undefined))
      return Promise.all(given).then((all) => all.reduce((strictest, each) => (each.refusal ? each : strictest)));
    const { tool, request: input, principal } = judgement.input;
    // Others may wait for the same answer, so one client that hangs up does not withdraw the question.
    const answer = approvals.ask(
      { tool, input, decision: judgement.decision, session: core.id, principal },
      core.closed,
    );
    for (const key of keys) answers.set(key, answer);
    void answer.then(({ scope }) => scope === "session" && keys.map((key) => lasting.add(key)));
    return answer;
  }

  async function decide(connection: Connection): Promise<Verdict> {
    const { port } = connection;
    const subject = connectionSubject(connection);
    const who = core.actor(core.latestCall());
    const place = await core.place();
    const judgement = core.judge(place, subject);
    const seq = await recorder.decision(who, place.policy, judgement);
    const approval = judgement.verdict.effect === "ask" ? await approve(judgement, connection) : undefined;
    if (approval) await approvals.record(who, seq, "Connect", approval);
    if (judgement.verdict.effect !== "deny" && !approval?.refusal) {
      // The policy or the session's labels may have changed during the wait.
      if (approval && core.judge(await core.place(), subject).verdict.effect === "deny") return decide(connection);
      core.labels.add(judgement.verdict.labels);
      return { allowed: true };
    }
    const message = connectionText(
      `${judgement.input.network[0]?.host}:${port}`,
      judgement.decision,
      approval?.refusal,
    );
    core.note(message);
    return { allowed: false, message: `gvagent: ${message}` };
  }

  return {
    decide,
    refused({ host, port }, message) {
      const [resource_id, details] = core.shared.redactor.value([`${host}:${port}`, { message }] as const);
      const about = { action: "network.refused", resource: "network", resource_id, result: "denied" } as const;
      core.note(`the connection to ${resource_id} was blocked: ${message}`);
      recorder
        .event({ ...core.actor(core.latestCall()), ...about, details })
        .catch((error) => core.note(error.message));
    },
    carryOver(judgement, approval) {
      for (const { host, port } of judgement.facts.network)
        for (const key of keysOf(judgement, host, port)) answers.set(key, Promise.resolve(approval));
    },
    endOfCalls() {
      for (const key of answers.keys()) if (!lasting.has(key)) answers.delete(key);
    },
  };
}
