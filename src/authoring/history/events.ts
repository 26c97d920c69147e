import { type AuditEntry, isRecord } from "../../audit/entry.js";
import { type ReadOptions, readEntries } from "../../audit/read.js";
import type { Effect } from "../../policy/decision.js";
import type { PolicyInput } from "../../policy/input.js";

export interface RecordedDecision {
  kind: "decision";
  entry: AuditEntry;
  input: PolicyInput;
  effect: Effect;
  /** The hashes of the bundles that decided, the base first. */
  layers: [string, ...string[]];
}

export interface RecordedAnswer {
  kind: "answer";
  decisionSeq: number;
  /** `unanswered` is a refusal that no approver gave, such as a timeout. */
  outcome: "approved" | "refused" | "unanswered";
}

export interface HistoryOptions extends Pick<ReadOptions, "dir" | "onProgress"> {
  /** Is told of a line that is no entry, or a decision that lacks a part, which is then skipped. Without it, it throws. */
  onUnreadable?: (message: string) => void;
}

const MAX_LAYERS = 64;
const HASH = /^[0-9a-f]{64}$/;
const EFFECTS: readonly unknown[] = ["allow", "ask", "deny"];

function isListOf(value: unknown, isItem: (item: unknown) => boolean): value is unknown[] {
  return Array.isArray(value) && value.every(isItem);
}

function isInput(input: unknown): boolean {
  if (!isRecord(input) || typeof input.tool !== "string" || !isRecord(input.request)) return false;
  const { commands, files, network, unknown, session } = input;
  return isRecord(session) && [commands, files, network, unknown].every((facts) => isListOf(facts, isRecord));
}

function missingPart({ effect, reasons, layers, input }: AuditEntry["details"]): string | undefined {
  const isHash = (hash: unknown): boolean => typeof hash === "string" && HASH.test(hash);
  if (!EFFECTS.includes(effect)) return "effect";
  if (!isListOf(reasons, isRecord)) return "reasons";
  if (!isListOf(layers, isHash) || layers.length === 0 || layers.length > MAX_LAYERS) return "layers";
  return isInput(input) ? undefined : "input";
}

function refuse(message: string): never {
  throw new Error(message);
}

/** Yields a log's decisions and the answers to its questions, in order and in flat memory. It verifies nothing. */
export function* readHistory(options: HistoryOptions): Generator<RecordedDecision | RecordedAnswer, void> {
  const { dir, onProgress, onUnreadable = refuse } = options;
  for (const { entry } of readEntries({ dir, onProgress, onBadLine: ({ message }) => onUnreadable(message) })) {
    const { action, details, result } = entry;
    if (action === "tool.approval") {
      const outcome = result === "success" ? "approved" : details.approver ? "refused" : "unanswered";
      yield { kind: "answer", decisionSeq: Number(details.decision_seq), outcome };
    } else if (action === "tool.decision" || action === "network.connection") {
      const missing = missingPart(details);
      const { input, effect, layers } = details as unknown as RecordedDecision;
      if (missing) onUnreadable(`seq ${entry.seq}: this decision has no valid "${missing}"`);
      else yield { kind: "decision", entry, input, effect, layers };
    }
  }
}
