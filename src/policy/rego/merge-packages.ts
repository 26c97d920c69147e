// opa compiles the definitions of one module in order, and modules in a random order. So the files of a package are
// made one module, and a build gives the same bytes every time.
import { type Edit, edited } from "./edits.js";
import type { Origins } from "./origins.js";
import { OWN_FOLDER, type Sources } from "./sources.js";
import { type Import, type Module, namesOf, nodesOf, PACKAGE, type Term, termsOf } from "./syntax-tree.js";

const GAP = String.raw`(?:\s|#.*\n)`;
const STRING = /"(?:[^"\\]|\\.)*"|`[^`]*`/.source;
const PATH = String.raw`\w+(?:\.\w+|\[${GAP}*(?:${STRING})${GAP}*\])*`;
const IMPORT = new RegExp(String.raw`^(import${GAP}+${PATH})(${GAP}+as${GAP}+\w+)?`);
const HEADER = new RegExp(`${PACKAGE.source}${GAP}*${PATH}`, "m");

const lineEnds = (text: string) => text.replace(/[^\n]/g, "");

/** Nothing for `rego.v1`, `future.keywords`, and a bare `input` or `data`, which change no meaning. */
function nameOf({ alias, path }: Import): string | undefined {
  const names = namesOf(path);
  return alias ?? (names.length > 1 && ["data", "input"].includes(names[0] ?? "") ? names.at(-1) : undefined);
}

/**
 * An import holds for its own file, so each gets a name that no other file has. Locals of that name are renamed with
 * it, and so hide it where they did before.
 */
function ownImports({ file, imports, rules }: Module, suffix: string): Edit[] {
  const names = new Set(imports.map(nameOf));
  const heads: { ref?: Term[] }[] = nodesOf(rules);
  const placeOf = (term?: Term) => `${term?.location?.row}:${term?.location?.col}`;
  const ruleNames = new Set(heads.map(({ ref }) => placeOf(ref?.[0])));
  const statements = imports.flatMap((entry) => {
    const name = nameOf(entry);
    // A name such as `a-b` can be imported, but never used.
    const renamed = (all: string, start: string, alias = "") =>
      name && /^[a-z_]\w*$/i.test(name) ? `${start} as ${name}${suffix}${lineEnds(alias)}` : lineEnds(all);
    return entry.location
      ? [{ ...entry.location, file, rewrite: (text: string) => text.replace(IMPORT, renamed) }]
      : [];
  });
  const uses = termsOf(rules).flatMap((term) => {
    if (term.type !== "var" || !term.location || !names.has(term.value) || ruleNames.has(placeOf(term))) return [];
    const rewrite = (text: string) => text.replace(/^\w+/, (word) => (word === term.value ? word + suffix : word));
    return [{ ...term.location, file, rewrite }];
  });
  return [...statements, ...uses];
}

function sharedPackages(modules: Module[]): Module[][] {
  const packages = new Map<string, Module[]>();
  for (const module of modules) {
    const key = JSON.stringify(module.path);
    packages.set(key, [...(packages.get(key) ?? []), module]);
  }
  return [...packages.values()].filter((files) => files.length > 1);
}

/** The modules to compile, with these edits made. A merged file keeps only its `package` and the annotations above. */
export function mergePackages(
  sources: Sources,
  modules: Module[],
  edits: Edit[],
): { sources: Sources; origins: Origins } {
  const packages = sharedPackages(modules);
  const whole = Object.values(sources).join("\n");
  let mark = 0;
  for (const [, taken = ""] of whole.matchAll(/__in(\d{1,9})_/g)) mark = Math.max(mark, Number(taken) + 1);
  const renames = packages.flat().flatMap((module, index) => ownImports(module, `__in${mark}_${index}`));
  const texts = edited(sources, [...renames, ...edits]);
  const origins: Origins = {};
  for (const [index, files] of packages.entries()) {
    const name = `${OWN_FOLDER}/package-${index}.rego`;
    const path = files[0]?.path.slice(1).map((part, at) => (at > 0 ? `[${JSON.stringify(part)}]` : part));
    const parts = [`package ${path?.join("")}`];
    let start = 2;
    origins[name] = files.map(({ file }) => {
      const [text, origin] = [texts[file] ?? "", { file, start }];
      const clause = HEADER.exec(text);
      const header = text.slice(0, clause ? clause.index + clause[0].length : 0);
      parts.push(lineEnds(header) + text.slice(header.length));
      texts[file] = header;
      start += lineEnds(text).length + 1;
      return origin;
    });
    texts[name] = parts.join("\n");
  }
  return { sources: texts, origins };
}
