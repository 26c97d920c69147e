import { join } from "node:path";

/** A fault in an author's Rego. `file` is the path as it was given. */
export interface Problem {
  file: string;
  line: number;
  message: string;
}

/** The Rego is at fault. Any other error means that it could not be compiled at all. */
export class RegoError extends Error {
  override readonly name = "RegoError";
  readonly problems: Problem[];

  constructor(problems: readonly Problem[]) {
    const byText = new Map(problems.map((problem) => [`${problem.file}:${problem.line}: ${problem.message}`, problem]));
    const sorted = [...byText].sort(([, a], [, b]) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
    super(sorted.map(([text]) => text).join("\n"));
    this.problems = sorted.map(([, problem]) => problem);
  }
}

/** Does the work, and names the files of its `RegoError` from this folder. */
export async function reportedFrom<T>(folder: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof RegoError)) throw error;
    throw new RegoError(error.problems.map((problem) => ({ ...problem, file: join(folder, problem.file) })));
  }
}
