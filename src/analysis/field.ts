import type { Span } from "./facts.js";

/** Data on its way between commands: the commands that wrote it, and its text if that is known. */
export interface Stream {
  from: readonly number[];
  text?: string;
  /** Text in which unknown parts keep their source. */
  partial?: string;
}

/** One argument after expansion. */
export interface Field {
  /** An unknown part keeps its source text. */
  text: string;
  span: Span;
  /** Set when part of the value is known only at run time. */
  unknown?: {
    /** The known start of the value. */
    prefix: string;
    /** May become any number of words. */
    many: boolean;
    /** Is an integer. */
    number?: boolean;
  };
  /** The commands whose output went into it. */
  from?: readonly number[];
  /** What reading the path gives, for a process substitution. */
  content?: Stream;
  /** Every word that it becomes is a path with the known start. */
  paths?: boolean;
  /** Not written, but what the program takes when given nothing. */
  implied?: boolean;
}

export function unknownField(text: string, span: Span, many = false, prefix = ""): Field {
  return { text, span, unknown: { prefix, many } };
}

/** The part of the field that is certain. */
export function knownStart(field: Field): string {
  return field.unknown ? field.unknown.prefix : field.text;
}

export function isInteger({ text, unknown }: Field): boolean {
  return unknown ? unknown.number === true : /^\d+$/.test(text);
}

/** The field without its first `length` characters, which must be known. */
export function dropStart(field: Field, length: number): Field {
  const rest = { ...field, text: field.text.slice(length) };
  if (field.unknown) rest.unknown = { ...field.unknown, prefix: field.unknown.prefix.slice(length) };
  return rest;
}

export function spanOf(fields: readonly Field[]): Span {
  return [fields[0]?.span[0] ?? 0, fields.reduce((end, field) => Math.max(end, field.span[1]), 0)];
}

/** Joins fields with spaces, as `eval` does. */
export function joinFields(fields: readonly Field[]): Field {
  const text = fields.map((field) => field.text).join(" ");
  const joined = fields.some((field) => field.unknown)
    ? unknownField(text, spanOf(fields))
    : { text, span: spanOf(fields) };
  return { ...joined, from: fields.flatMap((field) => field.from ?? []) };
}
