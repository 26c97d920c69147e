import { once } from "node:events";
import type { Readable } from "node:stream";
import { INVALID_CALL, type Session } from "../gateway/session.js";
import type { ToolCall } from "../tools/call.js";
import { factLines, reasonLines, terminalText } from "./decision-text.js";
import { EXIT } from "./exit-codes.js";
import { commandOf, withSession } from "./open-session.js";
import type { GatewayFlags } from "./options.js";

const CODES = { allow: EXIT.ok, deny: EXIT.failed, ask: EXIT.ask } as const;

/** readline also ends a line at U+2028, which JSON leaves as it is. */
async function* linesOf(input: Readable): AsyncGenerator<string> {
  let open = "";
  for await (const chunk of input.setEncoding("utf8")) {
    const lines: string[] = chunk.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    yield* lines;
  }
  yield open;
}

function parseLine(line: string): { call: ToolCall; fault?: string } {
  try {
    return { call: JSON.parse(line) };
  } catch {
    return { call: {} as ToolCall, fault: "it is not JSON" };
  }
}

/** A bad line gets a denial in its place, so that answers stay in step with questions. */
async function checkBatch(session: Session): Promise<number> {
  let [number, code]: [number, number] = [0, EXIT.ok];
  for await (const line of linesOf(process.stdin)) {
    number++;
    if (line.trim() === "") continue;
    const { call, fault } = parseLine(line.trim());
    const decision = await session.check(call);
    const [reason] = decision.reasons;
    if (reason?.rule === INVALID_CALL) {
      reason.message = `line ${number}: ${fault ?? reason.message}`;
      process.stderr.write(terminalText([`gvagent: ${reason.message}`]));
      code = EXIT.usage;
    }
    if (!process.stdout.write(`${JSON.stringify(decision)}\n`)) await once(process.stdout, "drain");
  }
  return code;
}

export async function check(
  argv: string[],
  flags: GatewayFlags & { command?: string; batch?: boolean },
): Promise<void> {
  if (flags.batch && (flags.command !== undefined || argv.length > 0))
    throw new Error("--batch reads its calls from stdin");
  const command = flags.batch ? undefined : commandOf(flags.command, argv);
  process.exitCode = await withSession(flags, {}, async (session) => {
    if (command === undefined) return checkBatch(session);
    const decision = await session.check({ tool: "Bash", input: { command } });
    // The spans are of the text as it was given, which is not shown if it holds a secret.
    const shown = JSON.stringify(decision).includes("[REDACTED:") ? undefined : command;
    const facts = factLines(decision.facts);
    const lines = [decision.effect, ...reasonLines(decision, shown), ...(facts.length > 0 ? ["facts:", ...facts] : [])];
    process.stdout.write(flags.json ? `${JSON.stringify(decision)}\n` : terminalText(lines));
    return CODES[decision.effect];
  });
}
