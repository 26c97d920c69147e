import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";

export type FieldPath = readonly PropertyKey[];

export interface YamlFile<T> {
  value: T;
  /** An error that names the file, the line and the field. */
  error(path: FieldPath, message: string): Error;
  lineOf(path: FieldPath): number;
}

/** An empty section means the same as an absent one. */
function withoutEmpty(_key: unknown, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null));
}

function fieldName(path: FieldPath): string {
  return path.map((key, i) => (typeof key === "number" ? `[${key}]` : `${i > 0 ? "." : ""}${String(key)}`)).join("");
}

/** Reads YAML against a schema. Top-level keys that begin with `x-` are free, as a place for anchors. */
export function readYaml<T>(file: string, text: string, schema: z.ZodType<T>, { keepEmpty = false } = {}): YamlFile<T> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const [broken] = [...document.errors, ...document.warnings];
  if (broken) throw new Error(`${file}:${lineCounter.linePos(broken.pos[0]).line}: ${broken.message}`);

  function lineOf(path: FieldPath): number {
    if (path.length === 0) return 1;
    const parent = document.getIn(path.slice(0, -1), true);
    const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1));
    const node = pair ? pair.key : document.getIn(path, true);
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : lineOf(path.slice(0, -1));
  }
  const error = (path: FieldPath, message: string): Error =>
    new Error(`${file}:${lineOf(path)}: ${path.length > 0 ? `${fieldName(path)}: ` : ""}${message}`);

  let data: unknown;
  try {
    data = document.toJS({ reviver: keepEmpty ? undefined : withoutEmpty, maxAliasCount: 10_000 }) ?? {};
  } catch (cause) {
    throw new Error(`${file}: ${(cause as Error).message} (a value that begins with * needs quotes)`);
  }
  if (isMap(document.contents))
    data = Object.fromEntries(Object.entries(data as object).filter(([key]) => !key.startsWith("x-")));
  const result = schema.safeParse(data);
  if (result.success) return { value: result.data, error, lineOf };
  const { issues } = result.error;
  // A misspelt key also shows as a missing one, and is the better report.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  if (issue?.code !== "unrecognized_keys") throw error(issue?.path ?? [], issue?.message ?? "it is not valid");
  throw error([...issue.path, ...issue.keys.slice(0, 1)], issue.message.replace(/^Unrecognized.*/s, "unknown key"));
}
