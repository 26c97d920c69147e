import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import { type Facts, noFacts } from "../analysis/facts.js";
import { RunnerError } from "../sandbox/link.js";
import { openTerminal } from "../sandbox/terminal/terminal.js";
import type { Job } from "./background/jobs.js";
import { planTyping, readsKeyboardAsCommands, type Shell, type Typing } from "./background/shell.js";
import { jobOf } from "./job.js";
import { count, described, SUCCESS, type Tool, type ToolContext } from "./tool.js";

const MAX_CELLS = 1000;
const DEFAULT_WAIT_MS = 1000;

const schema = z.strictObject({
  action: described(z.enum(["start", "send", "read", "resize", "stop"]), "What to do."),
  id: count("The terminal, for all but start."),
  text: z.optional(described(z.string(), "For send: the keys. End a line with \\n; Ctrl-C is \\u0003.")),
  cols: count("For start and resize."),
  rows: count("For start and resize."),
  wait_ms: count("For send and read: the longest to wait for the running command to end. Send waits 1000.", 0),
});

type Input = z.output<typeof schema>;

const sizeOf = ({ cols = 120, rows = 40 }: Input): { cols: number; rows: number } => ({
  cols: Math.min(cols, MAX_CELLS),
  rows: Math.min(rows, MAX_CELLS),
});

function start(input: Input, context: ToolContext): Promise<Job> {
  return context.sandbox(async (bench) => {
    const job = context.jobs.create("(terminal)");
    const terminal = openTerminal(bench.run, {
      ...sizeOf(input),
      term: "xterm",
      signal: job.signal,
      onScreen: job.keep,
    });
    job.shell = { terminal, cwd: context.cwd, held: "" };
    job.follow(terminal.closed);
    // An empty command shows that it works.
    await terminal.run("", "/");
    return job;
  });
}

function launch(job: Job, shell: Shell, command: string, facts: Facts): void {
  job.keep(Buffer.from(`$ ${command}\n`));
  const ended = shell.terminal.run(command, shell.cwd).then(({ code, cwd = shell.cwd, leftShell }) => {
    job.flush();
    if (code !== 0) job.keep(Buffer.from(`[exit code ${code}]\n`));
    Object.assign(shell, { cwd, running: undefined, held: "" });
    return leftShell ? job.stop() : undefined;
  });
  shell.running = { command, isShell: readsKeyboardAsCommands(facts), ended: ended.catch(() => {}) };
}

function type(job: Job, shell: Shell, typing: Typing | undefined): void {
  if (!typing || typing.held !== shell.held || typing.running !== shell.running)
    throw new RunnerError("the terminal moved on while this was decided, and nothing was typed; read it first");
  shell.held = typing.rest;
  if (typing.keys !== undefined) shell.terminal.type(Buffer.from(typing.keys));
  else if (typing.command) launch(job, shell, typing.command, typing.facts);
}

function stateOf({ id, state, shell }: Job): string {
  if (state !== "running") return `terminal ${id}: ${state}`;
  if (shell?.held) return `terminal ${id} holds what was typed until it is a whole command, ended by \\n`;
  return `terminal ${id} is ${shell?.running ? `running ${shell.running.command.split("\n")[0]}` : `ready, in ${shell?.cwd}`}`;
}

export function createTerminalTool(): Tool<Input> {
  const plans = new WeakMap<Facts, Typing>();
  return {
    name: "Terminal",
    description:
      "A terminal for interactive programs. Start one, then send it commands and keys. Variables and the working directory carry over between its commands; functions and options do not.",
    schema,
    analyze({ action, id = 0, text = "" }, where, jobs) {
      const shell = action === "send" ? jobs?.get(id)?.shell : undefined;
      const typing = shell && planTyping(shell, text, where);
      if (typing) plans.set(typing.facts, typing);
      return typing?.facts ?? noFacts();
    },
    recast({ id }, facts) {
      const command = plans.get(facts)?.command;
      return command === undefined ? undefined : { tool: "Bash", request: { command, terminal: id } };
    },
    onRefusal({ id = 0 }, jobs) {
      const { shell } = jobs.get(id) ?? {};
      if (shell) shell.held = "";
    },
    async run(input, context) {
      const { action, wait_ms = action === "send" ? DEFAULT_WAIT_MS : 0 } = input;
      const job = action === "start" ? await start(input, context) : jobOf(context, input.id);
      const { shell } = job;
      if (!shell) throw new RunnerError(`${job.id} is a job, not a terminal`);
      if (action === "start") context.print(`Started terminal ${job.id}`);
      else if (action === "stop") await job.stop();
      else if (action === "resize") shell.terminal.resize(sizeOf(input));
      else {
        await context.sandbox(async () => {
          if (action === "send" && job.state !== "running") throw new RunnerError(stateOf(job));
          if (action === "send") type(job, shell, plans.get(context.facts));
          if (shell.running && !shell.held)
            await job.wait(Math.min(wait_ms, context.maxTimeMs), context.signal, shell.running.ended);
        });
      }
      if (action !== "resize") context.print(stripVTControlCharacters(job.take().toString()).replace(/\r+\n/g, "\n"));
      context.note(stateOf(job));
      return SUCCESS;
    },
  };
}
