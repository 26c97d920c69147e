import { closeSync } from "node:fs";
import type { Report, Request, RunnerSettings } from "../frames.js";
import { type Call, startCall } from "./call.js";
import { readFile, writeFile } from "./files.js";
import { watchLimits } from "./limits.js";
import { watchStrays } from "./processes.js";
import { callBack, startRelay } from "./relay.js";
import { type Shell, startShell } from "./shell.js";

export type Reporter = (message: Report, body?: Buffer) => void;
export type Runner = (id: number, message: Request, body: Buffer, report: Reporter) => void;

const FIRST_TAG = 1_000_000;
/** Starting a shell takes longer than a short command, so the next one waits until that is over. */
const SPARE_DELAY_MS = 8;

export function reportError(report: Reporter, error: unknown): void {
  const { message, code } = error as NodeJS.ErrnoException;
  report({ type: "error", message, code });
}

function isAlive({ child, input }: Shell): boolean {
  if (child.exitCode === null && child.signalCode === null) return true;
  closeSync(input);
  return false;
}

export async function startRunner(settings: RunnerSettings): Promise<Runner> {
  const calls = new Map<number, Promise<Call>>();
  const strays = watchStrays();
  let lastTag = FIRST_TAG;
  let spare: { tag: number; shell: Promise<Shell | undefined> } | undefined;

  function keepSpare(): void {
    spare ??= { tag: ++lastTag, shell: startShell(settings, lastTag).catch(() => undefined) };
  }

  async function takeShell(): Promise<Shell> {
    const waiting = spare;
    spare = undefined;
    const shell = await waiting?.shell;
    return shell && isAlive(shell) ? shell : startShell(settings, ++lastTag);
  }

  async function run(id: number, message: Extract<Request, { type: "run" }>, report: Reporter): Promise<void> {
    let before: string | undefined;
    const started = takeShell().then((shell) => {
      before = strays.before();
      return startCall(shell, message, report);
    });
    const timer = setTimeout(keepSpare, SPARE_DELAY_MS);
    calls.set(id, started);
    try {
      const { code, cwd } = await (await started).ended;
      if (cwd === null) report({ type: "error", code: "ENOFOLDER", message: `cannot enter ${message.cwd}` });
      else report({ type: "exit", code, cwd, limit: limitHit(code), strays: strays.after(before, spare?.tag) });
    } finally {
      calls.delete(id);
      clearTimeout(timer);
      // The gateway has the result to record first, often on this very processor.
      setTimeout(keepSpare, 1);
    }
  }

  keepSpare();
  const limitHit = watchLimits(["/tmp", settings.environment.HOME ?? "/tmp"]);
  await startRelay(settings.forwarded);

  return (id, message, body, report) => {
    if (message.type === "run") run(id, message, report).catch((error) => reportError(report, error));
    else if (message.type === "read") {
      const { bytes, size, version } = readFile(message.path, message.position, message.length);
      report({ type: "done", size, version }, bytes);
    } else if (message.type === "write") {
      writeFile(message.path, body, message.version);
      report({ type: "done" });
    } else if (message.type === "call-back") {
      const joined = callBack(message.port, message.token).then(() => report({ type: "done" }));
      joined.catch((error) => reportError(report, error));
    } else {
      const handle = (call: Call): void => call.handle(message, body);
      calls.get(id)?.then(handle, () => {});
    }
  };
}
