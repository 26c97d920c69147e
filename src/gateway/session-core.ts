import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { DataPaths } from "../config/settings.js";
import type { Principal } from "../policy/input.js";
import type { Redactor } from "../redaction/redactor.js";
import { createJobs, type Jobs } from "../tools/background/jobs.js";
import type { ParsedCall } from "../tools/call.js";
import type { ToolContext } from "../tools/tool.js";
import type { Approvals } from "./approvals.js";
import { type Judgement, judge, type Subject, subjectOf } from "./judge.js";
import { type Labels, openLabels } from "./labels.js";
import type { LivePolicy } from "./live-policy.js";
import type { Log } from "./log.js";
import { type Place, placeOf, rootsOf } from "./place.js";
import type { Actor, Recorder } from "./recorder.js";
import type { SandboxChoice } from "./sandbox-choice.js";

const MAX_NOTES = 20;

export interface NetworkOptions {
  /** A name's addresses, best first. The default is the system's resolver. */
  lookup?(host: string): Promise<string[]>;
  /** PEM certificates that the gateway trusts in servers, beside the system's. */
  ca?: string;
}

/** What the sessions of one gateway have in common. */
export interface Shared {
  data: DataPaths;
  policy: LivePolicy;
  recorder: Recorder;
  approvals: Approvals;
  redactor: Redactor;
  log: Log;
  sandbox: SandboxChoice;
  network: NetworkOptions;
  tenant: string;
  user: string;
}

export interface SessionOptions {
  /** The default is the current folder. */
  workspace?: string;
  /** Give the id of an earlier session to go on with its labels. */
  id?: string;
  principal?: { user?: string; roles?: string[] };
  /** Real paths that are kept out of every call's reach, as the policy's files are. */
  reserved?: readonly string[];
  /** Variables whose secrets are redacted, as those in the host's environment are. */
  variables?: Record<string, string>;
  /** False where another program runs the calls on the host. Such a session checks and vets, and runs nothing. */
  sandboxed?: boolean;
}

/** What is known of a call that another program runs. */
export interface Elsewhere {
  /** Absolute. */
  cwd: string;
  /** Adds what that program's own tool does beyond ours, before the call is judged. */
  amend?(subject: Subject, place: Place): Subject;
  /** That program asks its user, so an `ask` is left to it. */
  asks?: boolean;
}

/** A session's identity and state, and the step from a call to its judgement. */
export interface SessionCore {
  id: string;
  workspace: string;
  shared: Shared;
  labels: Labels;
  jobs: Jobs;
  bookmark: ToolContext["bookmark"];
  closed: AbortSignal;
  cwd: string;
  /** The ids of the calls that are running, oldest first. */
  running: Set<string>;
  place(): Promise<Place>;
  judge(place: Place, subject: Subject): Judgement;
  /** Analyzes a call in the working directory, which it returns. */
  examine(place: Place, call: ParsedCall, elsewhere?: Elsewhere): Judgement & { cwd: string };
  actor(callId?: string): Actor;
  latestCall(): string | undefined;
  /** Keeps something that happened beside a call for the next result. */
  note(text: string): void;
  takeNotes(): string[];
}

export function createSessionCore(shared: Shared, options: SessionOptions, closed: AbortSignal): SessionCore {
  const { id = randomUUID(), principal: given = {} } = options;
  const roots = rootsOf(options.workspace ?? ".");
  const principal: Principal = {
    user: given.user ?? shared.user,
    tenant: shared.tenant,
    roles: [...(given.roles ?? [])],
  };
  const labels = openLabels(shared.data.labels, id, options.id !== undefined);
  const own = { ...shared.data, parts: [...shared.data.parts, ...(options.reserved ?? [])] };
  const notes = new Set<string>();
  let place: Place | undefined;
  setMaxListeners(0, closed);
  const jobs = createJobs({
    redaction: shared.redactor.stream,
    onEnd({ id: number, command }, exit, lost) {
      if (lost && !closed.aborted) core.note(`job ${number} (${command.split("\n")[0]}) was lost: ${lost}`);
      const about = { action: "job.end", resource: "job", resource_id: String(number) };
      const details = { exit_code: exit?.code, limit: exit?.limit, lost: lost && shared.redactor.text(lost) };
      shared.recorder
        .event(
          { ...core.actor(), ...about, result: exit?.code === 0 ? "success" : "error", details },
          { durable: false },
        )
        .catch((error) => core.note(error.message));
    },
  });

  const core: SessionCore = {
    id,
    shared,
    labels,
    jobs,
    bookmark: { line: 1, position: 0 },
    closed,
    workspace: roots.workspace,
    cwd: roots.workspace,
    running: new Set(),
    async place() {
      const policy = await shared.policy.current();
      if (place?.policy !== policy) place = placeOf(policy, roots, own, options.sandboxed ?? true);
      return place;
    },
    judge: (at, subject) =>
      judge(at, { id, principal, labels: labels.list(), time: new Date().toISOString() }, subject, shared.redactor),
    examine(at, call, elsewhere) {
      if (elsewhere) {
        const subject = subjectOf(at, elsewhere.cwd, call);
        return { ...core.judge(at, elsewhere.amend?.(subject, at) ?? subject), cwd: elsewhere.cwd };
      }
      if (core.cwd !== roots.workspace && at.view.kind(core.cwd) === "missing") {
        core.note(`${core.cwd} is gone; the working directory is now ${roots.workspace}`);
        core.cwd = roots.workspace;
      }
      return { ...core.judge(at, subjectOf(at, core.cwd, call, jobs)), cwd: core.cwd };
    },
    actor: (callId) => ({ actor: principal.user, actor_type: "agent", session: id, call_id: callId }),
    latestCall: () => [...core.running].at(-1),
    note(text) {
      if (notes.size < MAX_NOTES) notes.add(text);
    },
    takeNotes() {
      const all = [...notes];
      notes.clear();
      return all;
    },
  };
  return core;
}
