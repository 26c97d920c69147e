import { LOOK_BEHIND, replaceSpans, type Scanner } from "./scan.js";

export interface RedactionStream {
  /** The output that is now certain. It may be `chunk` itself. */
  push(chunk: Buffer): Buffer;
  /**
   * For a terminal that has gone quiet: the few held characters that may be the echo of typing, such as "git" or
   * "npm". If a secret does go on from them, the rest of it is still hidden.
   */
  pause(): Buffer;
  end(): Buffer;
}

type Step = "push" | "pause" | "end";
type Stage = (input: string, step: Step) => string;

/** The most of a secret's beginning that pauses let out. */
const SHOWN_AT_PAUSE = 3;

function createStage(scanner: Scanner): Stage {
  // `kept` is the end of the input so far. What lies before `sent` has gone out and is there only as context.
  let kept = "";
  let sent = 0;
  let from = 0;

  return (input, step) => {
    const text = kept === "" ? input : [kept, input].join("");
    const scan = scanner(text, from, step === "end");
    const shown = step === "pause" && text.length - scan.settled <= SHOWN_AT_PAUSE;
    const settled = shown ? text.length : Math.max(scan.settled, sent);
    const untouched = scan.spans.length === 0 && sent === kept.length && settled === text.length;
    const output = untouched ? input : replaceSpans(text, scan.spans, sent, settled);

    const dropped = Math.max(0, scan.resume - LOOK_BEHIND);
    kept = text.slice(dropped);
    sent = settled - dropped;
    from = scan.resume - dropped;
    return output;
  };
}

/** Each scanner reads the output of the one before. Latin-1 gives every byte a character, so any bytes survive. */
export function createStream(scanners: readonly Scanner[]): RedactionStream {
  const stages = scanners.map(createStage);
  const run = (input: string, step: Step): string => stages.reduce((text, stage) => stage(text, step), input);

  return {
    push(chunk) {
      const input = chunk.toString("latin1");
      const output = run(input, "push");
      return output === input ? chunk : Buffer.from(output, "latin1");
    },
    pause: () => Buffer.from(run("", "pause"), "latin1"),
    end: () => Buffer.from(run("", "end"), "latin1"),
  };
}
