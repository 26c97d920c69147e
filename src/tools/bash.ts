import * as z from "zod/mini";
import { analyzeCommand } from "../analysis/analyze.js";
import { RunnerError } from "../sandbox/link.js";
import type { LimitName } from "../sandbox/spec.js";
import { count, described, type Tool } from "./tool.js";

const TIMED_OUT = 124;

/** Where the kernel keeps no count, a failed command's last words tell which limit it met. */
const SYMPTOMS: readonly (readonly [LimitName, RegExp])[] = [
  ["file-size", /File too large|File size limit exceeded|EFBIG/],
  ["processes", /fork: .*Resource temporarily unavailable|[Cc]annot fork|spawn.* EAGAIN/],
  ["memory", /[Cc]annot allocate|memory exhausted|MemoryError|bad_alloc|[Aa]llocation failed|process out of memory/],
];

const schema = z.strictObject({
  command: described(z.string(), "The shell text to run."),
  timeout: count("Milliseconds after which the command is ended. The policy sets the most, and the default."),
  description: z.optional(described(z.string(), "What the command is for, in a few words.")),
});

export const bash: Tool<z.output<typeof schema>> = {
  name: "Bash",
  description:
    "Runs a command with bash in the sandbox. Each call has a fresh shell; only the working directory carries over.",
  schema,
  analyze: ({ command }, where) => analyzeCommand(command, where),
  async run({ command, timeout }, context) {
    const { cwd, stdin, signal } = context;
    const timeoutMs = Math.min(timeout ?? context.maxTimeMs, context.maxTimeMs);
    let last: Buffer[] = [];
    const onOutput = (chunk: Buffer, stream: 1 | 2): Promise<unknown> | undefined => {
      last = [...last.slice(-7), chunk];
      return context.print(chunk, stream);
    };
    const exit = await context
      .sandbox((bench) => bench.run({ command, cwd, timeoutMs, stdin, signal, merge: !context.separate, onOutput }))
      .catch((error) => {
        if (!(error instanceof RunnerError && error.code === "ENOFOLDER")) throw error;
        context.chdir(context.workspace);
        throw new RunnerError(`${cwd} is gone, so nothing ran; the working directory is now ${context.workspace}`);
      });
    if (exit.cwd && exit.cwd !== cwd) context.chdir(exit.cwd);
    const lastWords = exit.code === 0 ? "" : Buffer.concat(last).subarray(-4096).toString("latin1");
    const symptoms = exit.counted ? SYMPTOMS.slice(0, 1) : SYMPTOMS;
    const limit = exit.limit ?? symptoms.find(([, words]) => words.test(lastWords))?.[0];
    const exitCode = limit === "time" ? TIMED_OUT : exit.code;
    return { isError: exitCode !== 0, exitCode, limit };
  },
};
