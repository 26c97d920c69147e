import ipaddr from "ipaddr.js";
import { isLoopback } from "../analysis/destinations.js";
import { type Facts, type FileFact, noFacts } from "../analysis/facts.js";
import { isWithin } from "../analysis/paths.js";
import { decide, withhold } from "../policy/decide.js";
import type { Decision, Verdict } from "../policy/decision.js";
import type { ConnectionFact, PolicyInput, Principal } from "../policy/input.js";
import type { Redactor } from "../redaction/redactor.js";
import type { Jobs } from "../tools/background/jobs.js";
import type { ParsedCall } from "../tools/call.js";
import type { Place } from "./place.js";

/** Who is asking, and when. */
export interface Standpoint {
  id: string;
  principal: Principal;
  labels: string[];
  time: string;
}

export interface Subject {
  tool: string;
  request: Record<string, unknown>;
  facts: Facts;
  mcp?: PolicyInput["mcp"];
}

export interface Judgement {
  /** What Rego saw: it holds no secret. */
  input: PolicyInput;
  /** The facts as they are, for running the call. */
  facts: Facts;
  verdict: Verdict;
  decision: Decision;
}

/** Analyzes a call as if it were made in `cwd`. */
export function subjectOf(
  { view, home, sandboxed, policy }: Place,
  cwd: string,
  call: ParsedCall,
  jobs?: Jobs,
): Subject {
  const { tool, input, definition } = call;
  const facts =
    definition?.analyze(input, { cwd, home, view, programs: policy.programs, sandboxed }, jobs) ?? noFacts();
  return { tool, request: definition?.request?.(input) ?? input, facts, ...definition?.recast?.(input, facts) };
}

function isPrivate({ host, ip, address = ip && host }: ConnectionFact): boolean {
  if (!address) return isLoopback(host);
  const parsed = ipaddr.process(address);
  const isNat64 = parsed.range() === "rfc6052";
  return (isNat64 ? ipaddr.fromByteArray(parsed.toByteArray().slice(12)) : parsed).range() !== "unicast";
}

/** Adds what only this host knows: which paths are gvagent's own, and under which other names a rule may know them. */
function annotate({ access }: Place, facts: Facts): void {
  const spelt: FileFact[] = [];
  for (const file of facts.files) {
    if (access.reserved.some((path) => isWithin(file.path, path))) file.reserved = true;
    const written = access.spelling(file.path);
    if (written && written !== file.written) spelt.push({ ...file, written });
  }
  facts.files = facts.files.concat(spelt);
  for (const to of facts.network as ConnectionFact[]) if (isPrivate(to)) to.private = true;
}

/** The one way from facts to a decision. */
export function judge(place: Place, standpoint: Standpoint, subject: Subject, redactor: Redactor): Judgement {
  const { policy, workspace, home, sandboxed } = place;
  const { id, principal, labels, time } = standpoint;
  const { tool, request, mcp, facts } = subject;
  annotate(place, facts);
  const session = { id, workspace, home, labels };
  const inputOf = ({ tool, request, mcp, facts }: Subject): PolicyInput => {
    const { commands, files, network, unknown } = facts;
    return { tool, request, commands, files, network, unknown, principal, session, time, sandboxed, mcp };
  };
  const said = { tool, request, mcp, facts };
  const redacted = redactor.value(said);
  const input = redacted === said ? inputOf(said) : withhold(policy.layers, inputOf(said), inputOf(redacted));
  const verdict = decide(policy.layers, input);
  const decision = {
    effect: verdict.effect,
    reasons: verdict.reasons,
    facts: redacted.facts,
    policy: policy.layers[0].bundle.hash,
  };
  return { input, facts, verdict, decision };
}
