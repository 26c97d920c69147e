import { callsOf, lineOf, type Module, namesOf, nodesOf, type Rule, type Term, termsOf } from "./syntax-tree.js";

/** A constant path into `data`, with the term that names it. */
export interface Reference {
  path: string[];
  term: Term;
}

/** One definition of a rule. */
export interface Definition {
  file: string;
  line: number;
  /** The package, then the constant part of the head. */
  path: string[];
  /** The name in the head, without the package. */
  name: string;
  /** The package, as `data.a.b`. */
  owner: string;
  rule: Rule;
  references: Reference[];
  /** Whether a name means something of the author's here, and so no built-in. */
  declares(name: string): boolean;
}

/** Whether one path leads to the other, or into it. */
export function overlap(a: readonly string[], b: readonly string[]): boolean {
  return a.every((name, index) => index >= b.length || name === b[index]);
}

/** The variables that a pattern binds: `x`, `[x, y]`, `{"k": x}`. */
function boundBy(term: Term | undefined): string[] {
  if (term?.type === "array") return term.value.flatMap(boundBy);
  if (term?.type === "object") return term.value.flatMap(([, value]) => boundBy(value));
  if (term?.type === "call") return term.value.slice(1, -1).flatMap(boundBy);
  return term?.type === "var" ? [term.value] : [];
}

function localsOf(rule: Rule): Set<string> {
  const declarations: { symbols?: Term[]; domain?: Term; key?: Term; value?: Term }[] = nodesOf(rule);
  const patterns = [
    ...(rule.head.args ?? []),
    ...callsOf(rule).flatMap(([operator, target]) => (namesOf(operator)[0] === "assign" ? [target] : [])),
    ...declarations.flatMap((node) => node.symbols ?? (node.domain ? [node.key, node.value] : [])),
  ];
  return new Set(patterns.flatMap(boundBy));
}

function referencesOf(rule: Rule, resolve: (name: string) => string[] | undefined): Reference[] {
  const heads: { ref?: Term[] }[] = nodesOf(rule);
  const terms = termsOf(rule);
  const firstParts = new Set([
    ...heads.map((head) => head.ref?.[0]),
    ...terms.map((term) => (term.type === "ref" ? term.value[0] : undefined)),
  ]);
  return terms.flatMap((term) => {
    const [first, ...rest] = firstParts.has(term) ? [] : namesOf(term);
    const start = first === undefined ? undefined : resolve(first);
    return start?.[0] === "data" ? [{ path: [...start, ...rest], term }] : [];
  });
}

/** Every rule, with its names resolved through imports and packages. */
export function definitionsOf(modules: Module[]): Definition[] {
  const headOf = (rule: Rule) => namesOf(rule.head.ref);
  const siblings = new Set(modules.flatMap(({ path, rules }) => rules.map((rule) => `${path} ${headOf(rule)[0]}`)));
  return modules.flatMap(({ file, path, imports, rules }) => {
    const imported = new Map(imports.map((entry) => [entry.alias ?? namesOf(entry.path).at(-1), namesOf(entry.path)]));
    return rules.map((rule) => {
      const locals = localsOf(rule);
      const resolve = (name: string) => {
        if (locals.has(name)) return undefined;
        if (name === "data") return ["data"];
        return imported.get(name) ?? (siblings.has(`${path} ${name}`) ? [...path, name] : undefined);
      };
      return {
        file,
        line: lineOf(rule),
        path: [...path, ...headOf(rule)],
        name: headOf(rule).join("."),
        owner: path.join("."),
        rule,
        references: referencesOf(rule, resolve),
        declares: (name) => locals.has(name) || resolve(name) !== undefined,
      };
    });
  });
}

/** The definitions that the roots use, directly or not, and the roots themselves. */
export function reachedFrom(roots: Definition[], all: Definition[]): Set<Definition> {
  const reached = new Set(roots);
  const followed = new Set<string>();
  for (const definition of reached) {
    for (const { path } of definition.references) {
      if (followed.has(String(path))) continue;
      followed.add(String(path));
      for (const other of all) if (overlap(path, other.path)) reached.add(other);
    }
  }
  return reached;
}
