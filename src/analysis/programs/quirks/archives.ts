import { posix } from "node:path";
import { dropStart, type Field, knownStart } from "../../field.js";
import { addUse, operandsOf, type ParsedArguments } from "../arguments.js";
import { contactRemote } from "../hosts.js";
import { ownWord, type Quirk, reportUnknown } from "../run.js";

const SUFFIXES = new Map(Object.entries({ g: ".gz", p: ".gz", b: ".bz2", x: ".xz", z: ".zst" }));

/** The path of `field` when it is taken from `folder`. */
export function inFolder(folder: Field | undefined, field: Field): Field {
  if (!folder || knownStart(field).startsWith("/")) return field;
  const text = `${folder.text}/${field.text}`;
  if (folder.unknown) return { ...field, text, unknown: folder.unknown };
  return {
    ...field,
    text,
    unknown: field.unknown && { ...field.unknown, prefix: `${folder.text}/${field.unknown.prefix}` },
  };
}

function hasAny({ options }: ParsedArguments, names: string): boolean {
  return names.split(" ").some((name) => options.has(name));
}

/** `-C` and `--exclude` apply to the names after them, and `-C` never to the archive. */
export const tar: Quirk = {
  infer(run) {
    const { parsed } = run;
    const writes = hasAny(parsed, "create append update concatenate delete");
    const extracts = parsed.options.has("extract") && !hasAny(parsed, "to-stdout to-command");
    let folder: Field | undefined;
    let named = false;
    for (const use of parsed.uses.toSorted((a, b) => a.at - b.at)) {
      const { option, field } = use;
      if (option === "directory") {
        folder = inFolder(folder, field);
        run.analysis.spend(folder.text.length / 64);
        if (extracts) addUse(parsed, "change", folder);
      } else if (option === "file") {
        const remote = !parsed.options.has("force-local") && contactRemote(field, undefined, run);
        use.role = remote ? "text" : writes ? "write" : "read";
      } else if (option === "exclude" && named) use.role = "text";
      else if (option === "checkpoint-action" && knownStart(field).startsWith("exec="))
        addUse(parsed, "script", dropStart(field, "exec=".length));
      else if ((option === undefined || option === "add-file") && use.role !== "text") {
        use.field = inFolder(folder, field);
        named = true;
      }
    }
    if (extracts && !folder) addUse(parsed, "change", ownWord(".", run));
    if (extracts && parsed.options.has("absolute-names"))
      reportUnknown("path", ownWord("--absolute-names", run), "the archive can name any path", run);
  },
};

/** `-x` and `-i` take every word up to the next option. */
export const zip: Quirk = {
  prepare(args) {
    let list: Field | undefined;
    return args.flatMap((arg, i) => {
      if (arg.text.startsWith("-")) list = /^(?:-[xi]|--(?:ex|in)clude)$/.test(arg.text) ? arg : undefined;
      return list && list !== arg && list !== args[i - 1] ? [list, arg] : [arg];
    });
  },
  infer(run) {
    if (hasAny(run.parsed, "names-stdin recurse-patterns"))
      reportUnknown("path", ownWord("-@", run), "the paths are known only at run time", run);
  },
};

/** Extracts into the working folder, unless it is told where or only looks. */
export const unzip: Quirk = {
  infer(run) {
    const { parsed } = run;
    const [verb] = parsed.subcommand;
    const here = verb ? /^[xe]$/.test(verb) && !hasAny(parsed, "o s") : !hasAny(parsed, "d l p c t v z Z");
    if (here && operandsOf(parsed).length > 0) addUse(parsed, "change", ownWord(".", run));
  },
};

/** `gzip a` writes `a.gz`, and `gunzip a.gz` writes `a`. */
export const compressor: Quirk = {
  infer({ parsed, argv }) {
    if (hasAny(parsed, "stdout list test o recursive r")) return;
    const name = posix.basename(argv[0]?.text ?? "");
    const expands = name.includes("un") || parsed.options.has("decompress");
    const suffix = parsed.options.get("suffix")?.at(-1)?.text ?? SUFFIXES.get(name.charAt(0));
    for (const { field } of operandsOf(parsed)) {
      const plain = field.text.replace(/\.t[gbx]z$/, ".tar.gz").replace(/\.\w+$/, "");
      if (field.text !== "-") addUse(parsed, "write", { ...field, text: expands ? plain : field.text + suffix });
    }
  },
};
