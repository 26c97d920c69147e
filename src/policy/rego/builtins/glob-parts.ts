// The parts of a glob as OPA's matcher treats them. Texts are UTF-8 bytes, one a character, because it cuts by bytes.

/** Where a part first matches, and the lengths that it can have there. */
export type Found = [start: number, lengths: number[]] | undefined;

export interface Part {
  /** In characters; -1 if it varies. */
  length: number;
  matches(bytes: string): boolean;
  find(bytes: string): Found;
  /** Set on the parts that merge with their neighbours. */
  shape?: "text" | "prefix" | "suffix" | "star" | "anything" | "one";
  text?: string;
  /** The characters that the part does not match. */
  stops?: string[];
}

const CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|./gs;
const REPLACEMENT = "\xef\xbf\xbd";

/** A stray byte, or none at all, reads as U+FFFD. */
const decoded = (character: string) =>
  character.length > 1 || (character && character < "\x80") ? character : REPLACEMENT;

export function startsOf(bytes: string): number[] {
  return Array.from(bytes.matchAll(CHARACTER), ({ index }) => index);
}

function endsOf(bytes: string): number[] {
  return Array.from(bytes.matchAll(CHARACTER), (match) => match.index + decoded(match[0]).length);
}

/** The place of the first separator in the list that occurs at all. */
function stopIn(bytes: string, stops: string[], last = false): number {
  const stop = stops.find((one) => bytes.includes(one));
  return stop === undefined ? -1 : last ? bytes.lastIndexOf(stop) : bytes.indexOf(stop);
}

const upTo = (bytes: string, end: number) => (end < 0 ? bytes : bytes.slice(0, end));
const boundaries = (bytes: string) => [...startsOf(bytes), bytes.length];

/** A part of varying length that is found through the first place of a text. */
function around(text: string, matches: Part["matches"], found: (bytes: string, at: number) => Found): Part {
  return {
    length: -1,
    matches,
    find: (bytes) => (bytes.includes(text) ? found(bytes, bytes.indexOf(text)) : undefined),
  };
}

export const NOTHING: Part = { length: 0, matches: (bytes) => bytes === "", find: () => [0, [0]] };

export function literal(text: string): Part {
  const part = around(
    text,
    (bytes) => bytes === text,
    (_bytes, at) => [at, [text.length]],
  );
  return { ...part, length: startsOf(text).length, shape: "text", text };
}

export function star(stops: string[]): Part {
  return {
    length: -1,
    matches: (bytes) => stopIn(bytes, stops) < 0,
    find: (bytes) => [0, boundaries(upTo(bytes, stopIn(bytes, stops)))],
    shape: stops.length > 0 ? "star" : "anything",
    stops,
  };
}

export function oneCharacter(accepts: (character: string) => boolean): Part {
  return {
    length: 1,
    matches: (bytes) => startsOf(bytes).length <= 1 && accepts(decoded(bytes)),
    find(bytes) {
      for (const { index, 0: character } of bytes.matchAll(CHARACTER)) {
        if (accepts(decoded(character))) return [index, [decoded(character).length]];
      }
      return undefined;
    },
  };
}

export function anyBut(stops: string[]): Part {
  return { ...oneCharacter((character) => !stops.includes(character)), shape: "one", stops };
}

/** A text, then a star. */
export function prefix(text: string, stops: string[]): Part {
  const part = around(
    text,
    (bytes) => bytes.startsWith(text) && stopIn(bytes.slice(text.length), stops) < 0,
    (bytes, at) => {
      const rest = bytes.slice(at + text.length);
      return [at, [0, ...endsOf(upTo(rest, stopIn(rest, stops)))].map((length) => text.length + length)];
    },
  );
  return stops.length > 0 ? part : { ...part, shape: "prefix", text };
}

/** A star, then a text. */
export function suffix(text: string, stops: string[]): Part {
  const part = around(
    text,
    (bytes) => bytes.endsWith(text) && stopIn(bytes.slice(0, -text.length), stops) < 0,
    (bytes, at) => {
      const start = stopIn(bytes.slice(0, at), stops, true) + 1;
      return [start, [at + text.length - start]];
    },
  );
  return stops.length > 0 ? part : { ...part, shape: "suffix", text };
}

export function infix(text: string): Part {
  return around(
    text,
    (bytes) => bytes.includes(text),
    (bytes, at) => [0, boundaries(bytes.slice(at + text.length)).map((length) => at + text.length + length)],
  );
}

/** The two texts may overlap, which is why `/w/**` followed by `/.env` matches `/w/.env`. */
export function bothEnds(first: string, last: string): Part {
  return around(
    first,
    (bytes) => bytes.startsWith(first) && bytes.endsWith(last),
    (bytes, at) => {
      const lengths = [];
      for (let rest = bytes.slice(at); rest.includes(last); rest = rest.slice(0, rest.lastIndexOf(last))) {
        lengths.unshift(rest.lastIndexOf(last) + last.length);
      }
      return lengths.length > 0 ? [at, lengths] : undefined;
    },
  );
}

/** Neighbouring wildcards. They stop only at all their separators in a row. */
export function wildcardRun(least: number, exact: boolean, stops: string[]): Part {
  const barrier = stops.join("");
  const fits = (count: number) => count >= least && (!exact || count === least);
  return {
    length: -1,
    matches: (bytes) => fits(startsOf(bytes).length) && !(barrier && bytes.includes(barrier)),
    find(bytes) {
      const open = new Set(boundaries(upTo(bytes, bytes.indexOf(barrier))));
      const lengths = endsOf(bytes).filter((end, index) => fits(index + 1) && (!barrier || open.has(end)));
      return lengths.length > 0 ? [0, lengths] : undefined;
    },
  };
}
