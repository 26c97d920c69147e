import type { Field } from "../field.js";

const ESCAPES = new Map(Object.entries({ n: "\n", t: "\t", r: "\r", "\\": "\\" }));

/** Undefined for an escape outside the common few, so that the text is unknown and never misread. */
function decode(text: string): string | undefined {
  let known = true;
  const decoded = text.replace(/\\(.?)/gs, (_all, letter: string) => {
    known &&= ESCAPES.has(letter);
    return ESCAPES.get(letter) ?? "";
  });
  return known ? decoded : undefined;
}

export function echoOutput(args: readonly Field[]): string | undefined {
  if (args.some((arg) => arg.unknown)) return undefined;
  const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg.text));
  const texts = args.map((arg) => arg.text);
  const options = texts.splice(0, start < 0 ? args.length : start).join("");
  const line = texts.join(" ");
  // Whether a plain `echo` decodes backslashes depends on the shell.
  const text = /e[^E]*$/.test(options) ? decode(line) : line.includes("\\") ? undefined : line;
  return text === undefined || options.includes("n") ? text : `${text}\n`;
}

export function printfOutput(args: readonly Field[]): string | undefined {
  const [format, ...values] = args.map((arg) => arg.text);
  const template = format === undefined || args.some((arg) => arg.unknown) ? undefined : decode(format);
  if (template === undefined || template.replace(/%[s%]/g, "").includes("%")) return undefined;
  if (template.length * values.length > 2 ** 22) return undefined;
  let output = "";
  let used = 0;
  do {
    output += template.replace(/%[s%]/g, (directive) => (directive === "%%" ? "%" : (values[used++] ?? "")));
  } while (used > 0 && used < values.length);
  return output;
}
