// What opa accepts but would leave a rule without effect, or let it answer differently in production.
import { HOSTED } from "./builtins/registry.js";
import type { Problem } from "./problems.js";
import { type Definition, overlap, reachedFrom } from "./references.js";
import { isTestFile } from "./sources.js";
import { lineOf, type Module, namesOf, nodesOf, type Term } from "./syntax-tree.js";

export const RULES_PACKAGE = "data.gvagent.rules";
export const RESULT_SETS = ["deny", "ask", "allow", "label"] as const;

const RESERVED = /^data\.gvagent(\.(lib|entry|clock|selected)(\.|$)|$)/;
const REASON = '{"rule": …, "message": …}';

/** A rule of the helper library. */
export interface LibraryRule {
  path: string[];
  isFunction: boolean;
}

const at = ({ file, line }: { file: string; line: number }, message: string): Problem => ({ file, line, message });
const hasResultName = ({ name }: Definition) => RESULT_SETS.some((set) => set === name.split(".")[0]);
const isSet = ({ rule }: Definition) => rule.head.key !== undefined && rule.head.value === undefined;

export function isResult(definition: Definition): boolean {
  return definition.owner === RULES_PACKAGE && hasResultName(definition);
}

function memberFault(name: string, member: Term): string | undefined {
  const isText = (term: Term) =>
    term.type === "string" ||
    term.type === "templatestring" ||
    (term.type === "call" && namesOf(term.value[0])[0] === "sprintf");
  const isOpen = (term: Term) => !isText(term) && ["var", "ref", "call"].includes(term.type);
  if (isOpen(member)) return undefined;
  if (name === "label") return isText(member) ? undefined : "a label must be a string";
  if (member.type !== "object") return `each member of ${name} must be an object: ${REASON}`;
  if (member.value.some(([key]) => isOpen(key))) return undefined;
  const keys = member.value.map(([key]) => String(key.value));
  const extra = keys.find((key) => !["rule", "message", "command"].includes(key));
  const missing = ["rule", "message"].find((key) => !keys.includes(key));
  if (extra !== undefined) return `a reason has the keys "rule", "message" and "command", not "${extra}"`;
  return missing && `this reason has no "${missing}"`;
}

function resultProblems(definition: Definition): Problem[] {
  const { name, rule } = definition;
  const set = name.split(".")[0] ?? name;
  if (isTestFile(definition.file)) return [at(definition, `a test file may not add to ${set}`)];
  const fault =
    isSet(definition) && rule.head.key && rule.head.ref.length === 1
      ? memberFault(name, rule.head.key)
      : `${set} must be a set: write \`${set} contains ${set === "label" ? '"name"' : REASON} if …\``;
  return fault ? [at(definition, fault)] : [];
}

function unusedProblems(modules: Module[], definitions: Definition[]): Problem[] {
  const reached = reachedFrom(definitions.filter(isResult), definitions);
  const usedFiles = new Set([...reached].map(({ file }) => file));
  return modules.flatMap((module) => {
    const name = module.path.slice(1).join(".");
    const inRules = `data.${name}` === RULES_PACKAGE;
    if (!usedFiles.has(module.file)) {
      const cause = inRules
        ? "it defines none of deny, ask, allow and label"
        : `its package is ${name}, not gvagent.rules`;
      return [at(module, `this file has no effect: ${cause}, and no rule uses it`)];
    }
    return definitions
      .filter((one) => one.file === module.file && !reached.has(one))
      .filter((one) => (isSet(one) && (inRules || hasResultName(one))) || one.name.startsWith("test_"))
      .map((one) =>
        one.name.startsWith("test_")
          ? at(one, `${one.name} never runs: tests belong in a file whose name ends in _test.rego`)
          : at(one, `nothing uses ${one.name}: only deny, ask, allow and label in package gvagent.rules take effect`),
      );
  });
}

function referenceProblems({ file, references }: Definition, known: LibraryRule[]): Problem[] {
  return references
    .filter(({ path }) => !known.some((other) => overlap(path, other.path)))
    .map(({ path, term }) => ({ file, line: lineOf(term), message: `${path.join(".")} is not defined` }));
}

/** Inside a function that stands in for another, opa undoes every replacement, and so the mended built-ins. */
function mockProblems({ file, rule, references, declares }: Definition, known: LibraryRule[]): Problem[] {
  const isFunction = (term: Term) => {
    const [names, own] = [namesOf(term), references.find((reference) => reference.term === term)];
    if (own) return known.some((other) => other.isFunction && String(other.path) === String(own.path));
    return HOSTED.includes(names.join(".")) && !declares(names[0] ?? "");
  };
  const nodes: { target?: Term; value?: Term }[] = nodesOf(rule);
  const message = "`with` can replace a function by a value, but not by another function";
  return nodes.flatMap(({ target, value }) =>
    target && value && isFunction(value) ? [{ file, line: lineOf(value), message }] : [],
  );
}

/** Only the files of one package are put in a fixed order. */
function splitProblems(definitions: Definition[]): Problem[] {
  const firsts = new Map(definitions.toReversed().map((one) => [JSON.stringify(one.path), one]));
  return definitions.flatMap((one) => {
    const { owner, file, line } = firsts.get(JSON.stringify(one.path)) ?? one;
    const message = `${one.path.join(".")} is also defined at ${file}:${line}, under another package; keep it in one`;
    return owner === one.owner ? [] : [at(one, message)];
  });
}

/** Rules never see test files, so that a test cannot change what it tests. */
export function review(modules: Module[], definitions: Definition[], library: LibraryRule[]): Problem[] {
  const shipped = definitions.filter(({ file }) => !isTestFile(file));
  const withLibrary = (own: Definition[]) => [
    ...library,
    ...new Map(
      own.map(({ path, rule }) => [String(path), { path, isFunction: Boolean(rule.head.args?.length) }]),
    ).values(),
  ];
  const [forRules, forTests] = [withLibrary(shipped), withLibrary(definitions)];
  return [
    ...modules
      .filter(({ path }) => RESERVED.test(path.join(".")))
      .map((one) => at(one, "this package is gvagent's own")),
    ...definitions.filter(isResult).flatMap(resultProblems),
    ...splitProblems(shipped),
    ...unusedProblems(
      modules.filter(({ file }) => !isTestFile(file)),
      shipped,
    ),
    ...definitions.flatMap((one) => referenceProblems(one, isTestFile(one.file) ? forTests : forRules)),
    ...definitions.flatMap((one) => mockProblems(one, forTests)),
    ...definitions
      .filter((one) => isTestFile(one.file) && !isResult(one) && shipped.some(({ path }) => overlap(path, one.path)))
      .map((one) => at(one, `a test file may not add to ${one.name}`)),
  ];
}
