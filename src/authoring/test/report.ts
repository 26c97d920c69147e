import type { Effect, Reason } from "../../policy/decision.js";

export interface Location {
  file: string;
  line: number;
}

export interface TestResult extends Location {
  kind: "scenario" | "unit";
  name: string;
  /** An `error` is a test that could not give its answer. */
  outcome: "pass" | "fail" | "error" | "skip";
  /** Why it did not pass. */
  message?: string;
  /** A scenario's decision. */
  effect?: Effect;
  reasons?: Reason[];
}

export interface Warning extends Location {
  kind: "never-fired" | "no-mount" | "gets-through";
  message: string;
  /** What gets through. */
  spellings?: { command: string; effect: Effect }[];
}

export interface Report {
  ok: boolean;
  /** As it was given. */
  path: string;
  /** The SHA-256 of the bundle that was tested. */
  policy: string;
  counts: Record<TestResult["outcome"], number>;
  /** Why the run fails, if no test does. */
  fault?: string;
  tests: TestResult[];
  warnings: Warning[];
}
