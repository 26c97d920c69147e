// The one program that gvagent starts inside a sandbox. It has no more rights than the commands that it runs.
import { frameReader, type Request, sendFrame } from "../frames.js";
import { type Reporter, type Runner, reportError, startRunner } from "./runner.js";

// `pkill node` must not end it, and SIGUSR1 must not open its debugger.
process.title = "gvagent-runner";
process.on("SIGUSR1", () => {});

let runner: Runner | undefined;

async function handle(id: number, message: Request, body: Buffer): Promise<void> {
  const report: Reporter = (answer, bytes) => sendFrame(process.stdout, id, answer, bytes);
  try {
    if (message.type !== "start") return runner?.(id, message, body, report);
    runner = await startRunner(message);
    report({ type: "done" });
  } catch (error) {
    reportError(report, error);
  }
}

process.stdin.on("data", frameReader<Request>(Number.POSITIVE_INFINITY, handle));
// The sandbox ends with the runner, and the runner with the gateway.
process.stdin.on("close", () => process.exit());
process.stdout.on("error", () => process.exit());
