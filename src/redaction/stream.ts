import { LOOK_BEHIND, replaceSpans, type Scanner } from "./scan.js";

export interface RedactionStream {
  /** The output that is now certain. It may be `chunk` itself. */
  push(chunk: Buffer): Buffer;
  end(): Buffer;
}

type Stage = (input: string, final: boolean) => string;

function createStage(scanner: Scanner): Stage {
  // `kept` is the end of the input so far. What lies before `sent` has gone out and is there only as context.
  let kept = "";
  let sent = 0;
  let from = 0;

  return (input, final) => {
    const text = kept === "" ? input : [kept, input].join("");
    const scan = scanner(text, from, final);
    const settled = Math.max(scan.settled, sent);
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
  const run = (input: string, final: boolean): string => stages.reduce((text, stage) => stage(text, final), input);

  return {
    push(chunk) {
      const input = chunk.toString("latin1");
      const output = run(input, false);
      return output === input ? chunk : Buffer.from(output, "latin1");
    },
    end: () => Buffer.from(run("", true), "latin1"),
  };
}
