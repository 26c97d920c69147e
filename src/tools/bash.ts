import * as z from "zod/mini";
import { analyzeCommand } from "../analysis/analyze.js";
import { RunnerError } from "../sandbox/link.js";
import type { LimitName } from "../sandbox/spec.js";
import { runAttended } from "./background/attended.js";
import { count, described, type Outcome, SUCCESS, type Tool, type ToolContext } from "./tool.js";

const TIMED_OUT = 124;

/** Where the kernel keeps no count, a failed command's last words tell which limit it met. */
const SYMPTOMS: readonly (readonly [LimitName, RegExp])[] = [
  ["file-size", /File too large|File size limit exceeded|EFBIG/],
  ["processes", /fork: .*Resource temporarily unavailable|[Cc]annot fork|spawn.* EAGAIN/],
  ["memory", /[Cc]annot allocate|memory exhausted|MemoryError|bad_alloc|[Aa]llocation failed|process out of memory/],
];

/** What the sandbox's own refusals look like to a program. git goes on after some, and exits with 0. */
const EXPLANATIONS: readonly (readonly [RegExp, string])[] = [
  [
    /(?:unable to|could not|cannot|failed to) [^\n]*(?:Device or resource busy|Read-only file system)|\bEROFS\b/,
    "a path that the policy protects could not be changed, so the command may have done only part of its work; leave that path to the user, and do not commit it",
  ],
  [
    /^fatal: not a git repository \(or any/m,
    "the sandbox has only the workspace; git needs that to be the repository's top folder",
  ],
];

const schema = z.strictObject({
  command: described(z.string(), "The shell text to run."),
  timeout: count("Milliseconds after which the command is ended. The policy sets the most, and the default."),
  run_in_background: z.optional(described(z.boolean(), "Returns at once, and leaves it running as a job.")),
  description: z.optional(described(z.string(), "What the command is for, in a few words.")),
});

type Input = z.output<typeof schema>;

function startJob({ command, timeout }: Input, context: ToolContext): Promise<Outcome> {
  return context.sandbox(async (bench) => {
    const job = context.jobs.create(command);
    const { cwd, maxTimeMs } = context;
    const timeoutMs = timeout && Math.min(timeout, maxTimeMs);
    job.follow(bench.run({ command, cwd, timeoutMs, merge: true, signal: job.signal, onOutput: job.keep }));
    context.print(`Started job ${job.id}. The Job tool reads and stops it.`);
    return SUCCESS;
  });
}

async function runToEnd({ command, timeout }: Input, context: ToolContext): Promise<Outcome> {
  const { cwd, stdin, signal, tty } = context;
  const timeoutMs = Math.min(timeout ?? context.maxTimeMs, context.maxTimeMs);
  let last: Buffer[] = [];
  let symptoms = SYMPTOMS;
  const onOutput = (chunk: Buffer, stream: 1 | 2): Promise<unknown> | undefined => {
    last = [...last.slice(-7), chunk.subarray(-4096)];
    return context.print(chunk, stream);
  };
  const exit = await context
    .sandbox((bench) => {
      if (bench.cgroups) symptoms = SYMPTOMS.slice(0, 1);
      if (tty) return runAttended(bench, command, timeoutMs, tty, context);
      return bench.run({ command, cwd, timeoutMs, stdin, signal, merge: !context.separate, onOutput });
    })
    .catch((error) => {
      if (!(error instanceof RunnerError && error.code === "ENOFOLDER")) throw error;
      context.chdir(context.workspace);
      throw new RunnerError(`${cwd} is gone, so nothing ran; the working directory is now ${context.workspace}`);
    });
  if (exit.cwd && exit.cwd !== cwd) context.chdir(exit.cwd);
  const lastWords = Buffer.concat(last).subarray(-4096).toString("latin1");
  const limit = exit.limit ?? symptoms.find(([, words]) => exit.code !== 0 && words.test(lastWords))?.[0];
  const mayHaveFailed = exit.code !== 0 || context.facts.commands.some(({ program }) => program === "git");
  for (const [words, note] of EXPLANATIONS) if (mayHaveFailed && words.test(lastWords)) context.note(note);
  const exitCode = limit === "time" ? TIMED_OUT : exit.code;
  return { isError: exitCode !== 0, exitCode, ...(limit && { limit }) };
}

export const bash: Tool<Input> = {
  name: "Bash",
  description:
    "Runs a command with bash in the sandbox. Each call has a fresh shell; only the working directory carries over.",
  schema,
  analyze: ({ command }, where) => analyzeCommand(command, where),
  run: (input, context) => (input.run_in_background ? startJob : runToEnd)(input, context),
};
