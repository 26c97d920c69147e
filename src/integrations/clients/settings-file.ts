import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  applyEdits,
  type JSONPath,
  modify,
  type ParseError,
  parse,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { follow } from "../../policy/access/disk.js";

/** A client's JSON settings. An edit keeps the comments and the layout of the rest. */
export interface Settings {
  get(...path: JSONPath): unknown;
  /** `undefined` removes. */
  set(path: JSONPath, value: unknown): void;
  text(): string;
  /** Replaces the file in one step, through a link and with its mode. Returns whether anything changed. */
  save(): boolean;
}

function parsed(file: string, text: string): object {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split("\n").length;
    throw new Error(`${file}:${line}: it is not valid JSON (${printParseErrorCode(first.error)}); nothing was changed`);
  }
  if (typeof value !== "object" || !value || Array.isArray(value)) throw new Error(`${file}: it is not a JSON object`);
  return value;
}

export function openSettings(file: string): Settings {
  const exists = existsSync(file);
  const [, mark = "", body = ""] = /^(\uFEFF?)(.*)$/s.exec(exists ? readFileSync(file, "utf8") : "") ?? [];
  const original = body.trim() ? body : "{}\n";
  const indent = /^[ \t]+(?=")/m.exec(original)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  let [text, value] = [original, parsed(file, original)];

  return {
    get: (...path) => path.reduce<unknown>((at, key) => Object(at)[key], value),
    set(path, next) {
      text = applyEdits(text, modify(text, path, next, { formattingOptions }));
      value = parsed(file, text);
    },
    text: () => text,
    save() {
      if (text === original) return false;
      const target = follow(file).target;
      const draft = `${target}.${process.pid}.tmp`;
      mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
      writeFileSync(draft, mark + text, { mode: 0o600, flush: true });
      if (exists) chmodSync(draft, statSync(target).mode);
      renameSync(draft, target);
      return true;
    },
  };
}
