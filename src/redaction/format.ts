/** A secret lies from `start` to `end`. With no `end` the text ran out: one may yet begin at `start`. */
export interface Match {
  start: number;
  end?: number;
}

export interface Format {
  type: string;
  /** The format is tried wherever one of these begins, in any case. Each has at least three characters. */
  triggers: readonly string[];
  match(text: string, at: number, final: boolean): Match | undefined;
}

export interface PatternOptions {
  type: string;
  triggers: readonly string[];
  /** A pattern for the text that introduces the secret, which stays. It makes the format ignore case. */
  label?: string;
  secret: string;
  /** A pattern for the text that must follow the secret, which stays. */
  after?: string;
  /** How many leading characters of a match are secret; 0 for a false alarm. */
  measure(secret: string, label: string): number;
}

const SYNTAX = /(\(\?![^)]*\)|\(\?:|\)(?:\?|\{[\d,]+\})?|[(|])|(\[(?:\\.|[^\]])*\]|\\.|.)(\?|\{(\d+)(?:,\d+)?\})?/g;

/** Lets every step of a pattern match the end of the text instead, so that it matches what could grow into a match. */
function orCutShort(pattern: string): string {
  return pattern.replace(SYNTAX, (step, structure, atom, count, least) => {
    if (structure || count === "?" || least === "0") return step;
    return count ? `(?:${step}|${atom}{0,${least}}$)` : `(?:${atom}|$)`;
  });
}

/**
 * Patterns keep to characters, classes, groups, `?`, `{n}`, `{n,m}` and a one-character `(?!…)`. Every repeat has an
 * upper bound, which is what bounds a stream's memory.
 */
export function patternFormat({ type, triggers, label, secret, after = "", measure }: PatternOptions): Format {
  const source = `(${label ?? ""})(${secret})${after}`;
  const flags = label ? "iy" : "y";
  let whole: RegExp | undefined;
  let cutShort: RegExp | undefined;

  return {
    type,
    triggers,
    match(text, at, final) {
      if (!final) {
        cutShort ??= new RegExp(`${orCutShort(source)}$`, flags);
        cutShort.lastIndex = at;
        const begun = cutShort.exec(text);
        if (begun) return { start: at + (begun[1] ?? "").length };
      }
      whole ??= new RegExp(source, flags);
      whole.lastIndex = at;
      const found = whole.exec(text);
      if (!found) return undefined;
      const [, introduction = "", candidate = ""] = found;
      const start = at + introduction.length;
      const length = measure(candidate, introduction);
      return length > 0 ? { start, end: start + length } : undefined;
    },
  };
}
