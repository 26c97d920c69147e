import type { Decision, Reason } from "../policy/decision.js";
import type { Limits } from "../policy/policy.js";
import type { LimitName } from "../sandbox/spec.js";

const MAX_SHOWN = 5;

function reasonLines(reasons: readonly Reason[]): string[] {
  const shown = reasons
    .slice(0, MAX_SHOWN)
    .map(({ rule, message, hint }) => `[${rule}] ${message}.${hint ? ` ${hint}` : ""}`);
  return reasons.length > MAX_SHOWN ? [...shown, `And ${reasons.length - MAX_SHOWN} more.`] : shown;
}

/** What the caller, often a model, is told of a call that did not run. `unapproved` is why an `ask` was not met. */
export function refusalText({ reasons }: Pick<Decision, "reasons">, unapproved?: string): string {
  const lines = reasonLines(reasons).map((line) => line.replace(/([.!?])\.( |$)/, "$1$2"));
  if (unapproved === undefined) return ["Denied by policy; nothing ran.", ...lines].join("\n");
  const instead = unapproved.includes("nobody to ask")
    ? "To allow it, run it on a terminal or give onAsk and approve it, or change that rule of the policy."
    : "Go on without it, or ask the user.";
  return [`Not run: it needs approval, and ${unapproved}.`, ...lines, instead].join("\n");
}

export function limitText(limit: LimitName, limits: Limits, elapsedMs: number): string {
  const texts: Record<LimitName, [string, keyof Limits]> = {
    time: [
      `timed out, and was ended after ${(elapsedMs / 1000).toFixed(1)} s; the policy allows a timeout of up to ${limits.max_command_duration_s} s`,
      "max_command_duration_s",
    ],
    memory: [`hit the memory limit of ${limits.max_memory_mb} MB`, "max_memory_mb"],
    processes: [`hit the limit of ${limits.max_processes} processes and threads`, "max_processes"],
    "file-size": [`hit the file size limit of ${limits.max_file_size_mb} MB`, "max_file_size_mb"],
    tmp: [`hit the limit of ${limits.max_tmp_mb} MB in /tmp or HOME`, "max_tmp_mb"],
  };
  return `the call ${texts[limit][0]} (limits.${texts[limit][1]})`;
}

export function connectionText(destination: string, { reasons }: Decision, unapproved?: string): string {
  const why = unapproved ? ` (it needs approval, and ${unapproved})` : "";
  return `the connection to ${destination} was blocked${why}: ${reasonLines(reasons).join(" ")}`;
}
