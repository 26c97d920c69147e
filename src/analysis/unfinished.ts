import { parse } from "unbash";
import { MAX_COMMAND_BYTES } from "./limits.js";

/** Whether a shell that was given these lines would wait for more. Text that no more could mend is finished. */
export function isUnfinished(lines: string): boolean {
  if (lines.length > MAX_COMMAND_BYTES) return false;
  try {
    // An open quote, here-document or compound command swallows the next line.
    const { commands, errors = [] } = parse(`${lines}next\n`);
    const isBroken = errors.some(
      ({ message, pos }) => !message.startsWith("unterminated") && pos < lines.trimEnd().length,
    );
    return (
      !isBroken &&
      (errors.length > 0
        ? errors.some(({ message, pos }) => message.startsWith("unterminated") || pos >= lines.length)
        : commands.at(-1)?.pos !== lines.length)
    );
  } catch {
    return false;
  }
}
