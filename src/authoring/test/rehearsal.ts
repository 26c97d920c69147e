import * as z from "zod";
import { canonicalHost, isAddress } from "../../analysis/destinations.js";
import { connectionSubject } from "../../gateway/connections.js";
import { type Judgement, judge, type Subject, subjectOf } from "../../gateway/judge.js";
import { checkLabels } from "../../gateway/labels.js";
import type { Place } from "../../gateway/place.js";
import type { Redactor } from "../../redaction/redactor.js";
import { InvalidCall, parseCall, TOOLS, type ToolCall } from "../../tools/tools.js";
import type { Scenario } from "./scenario-file.js";

const CONNECT = "Connect";
const TOOL_NAMES = new Map([CONNECT, ...TOOLS.map(({ name }) => name)].map((name) => [name.toLowerCase(), name]));

const host = z.string().transform(canonicalHost).pipe(z.string("not a valid host"));
const connectionSchema = z.strictObject({
  host,
  port: z.int().min(1).max(65535),
  address: host.refine(isAddress, "not an IP address").optional(),
  method: z.string().toUpperCase().optional(),
  path: z.string().startsWith("/").optional(),
});

/** A session in which calls are decided and never run. */
export interface Rehearsal {
  place: Place;
  /** Throws `InvalidCall`, as the gateway does. */
  check(call: ToolCall): Judgement;
  judge(subject: Subject): Judgement;
  /** Goes on as if the call had run, with approval if it asks. Throws where the gateway would fail the call. */
  admit(judgement: Judgement): void;
}

/** The connection as the proxy would put it. */
function connection(input: ToolCall["input"]): Subject {
  const { data, error } = connectionSchema.safeParse(input);
  if (data) return connectionSubject(isAddress(data.host) ? { address: data.host, ...data } : data);
  const faults = error.issues.map(({ path, message }) => [...path, message].join(": "));
  throw new InvalidCall(`${CONNECT}: ${faults.join("; ")}`);
}

function subjectAt(place: Place, call: ToolCall): Subject {
  // A misspelt tool would be denied as one that no rule lists, whatever its input.
  const meant = TOOL_NAMES.get(call.tool.toLowerCase()) ?? call.tool;
  if (meant !== call.tool) throw new InvalidCall(`the tool's name is spelt ${meant}`);
  return call.tool === CONNECT ? connection(call.input) : subjectOf(place, place.workspace, parseCall(call, TOOLS));
}

export function rehearse(place: Place, { principal, time }: Scenario, redactor: Redactor): Rehearsal {
  let labels: string[] = [];
  const judgeHere = (subject: Subject): Judgement =>
    judge(place, { id: "test", principal, labels, time }, subject, redactor);
  return {
    place,
    check: (call) => judgeHere(subjectAt(place, call)),
    judge: judgeHere,
    admit({ verdict }) {
      if (verdict.effect === "deny") return;
      labels = [...new Set([...labels, ...verdict.labels])].sort();
      checkLabels(labels);
    },
  };
}
