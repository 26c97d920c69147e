import { posix } from "node:path";
import { knownStart } from "../../field.js";
import { operandsOf } from "../arguments.js";
import { readAfter } from "../references.js";
import { alsoRuns, type Quirk } from "../run.js";

/** REST and GraphQL calls that do what one of gh's own commands does. */
const GITHUB_CALLS: readonly [RegExp, string][] = [
  [/^PUT \S*repos\/\S+\/pulls\/[^/]+\/merge\b|^POST \/?graphql .*\bmergePullRequest\b/s, "gh pr merge"],
  [/^POST \S*repos\/[^/]+\/[^/]+\/releases\/?(?:[? ])/, "gh release create"],
  [/^DELETE \S*repos\/[^/]+\/[^/ ]+\/? /, "gh repo delete"],
];

const KINDS = [
  "namespace namespaces ns",
  "pod pods po",
  "service services svc",
  "deployment deployments deploy",
  "statefulset statefulsets sts",
  "daemonset daemonsets ds",
  "replicaset replicasets rs",
  "job jobs",
  "cronjob cronjobs cj",
  "secret secrets",
  "configmap configmaps cm",
  "ingress ingresses ing",
  "node nodes no",
  "serviceaccount serviceaccounts sa",
  "persistentvolume persistentvolumes pv",
  "persistentvolumeclaim persistentvolumeclaims pvc",
  "customresourcedefinition customresourcedefinitions crd crds",
];

export const gh: Quirk = {
  infer({ parsed }) {
    const [first] = operandsOf(parsed);
    if (parsed.subcommand[0] === "api" && first?.field.text.includes("://")) first.role = "url";
    // A release's asset may carry a `#label`.
    for (const use of parsed.subcommand[0] === "release" ? operandsOf(parsed) : [])
      if (use.role === "read") use.field = { ...use.field, text: use.field.text.split("#", 1)[0] ?? "" };
  },
  act(run) {
    const { options, subcommand } = run.parsed;
    if (subcommand[0] !== "api") return undefined;
    const fields = ["field", "raw-field", "input"].flatMap((name) => options.get(name) ?? []);
    const method = options.get("method")?.at(-1)?.text.toUpperCase() ?? (fields.length > 0 ? "POST" : "GET");
    const endpoint = operandsOf(run.parsed)[0]?.field.text.slice(0, 512);
    const call = `${method} ${endpoint} ${fields.map((field) => field.text).join(" ")}`;
    for (const [pattern, command] of GITHUB_CALLS) if (pattern.test(call)) alsoRuns(command, run);
    return undefined;
  },
};

/** A build can push its image, and so can Compose. */
export const docker: Quirk = {
  act(run) {
    const { options, subcommand } = run.parsed;
    const name = posix.basename(run.argv[0]?.text ?? "");
    const composes = name === "docker-compose" || subcommand[0] === "compose";
    const exported = ["output", "set"].flatMap((option) => options.get(option) ?? []);
    const pushes =
      (composes && /^(?:push|publish)$/.test(subcommand.at(-1) ?? "")) ||
      (options.has("push") && options.get("push")?.at(-1)?.text !== "false") ||
      exported.some((field) => /\btype=registry\b|\bpush=true\b/.test(field.text));
    const tags = pushes ? (options.get("tag")?.map((tag) => [tag]) ?? [[]]) : [];
    for (const tag of tags) alsoRuns(`${composes ? "docker" : name} push`, run, tag);
    return undefined;
  },
};

/** `ns/prod`, `namespaces prod` and `namespace prod` are the same operands. */
export const kubectl: Quirk = {
  normalize(parsed) {
    if (
      !/^(?:get|describe|delete|create|edit|patch|scale|label|annotate|rollout|wait)$/.test(parsed.subcommand[0] ?? "")
    )
      return;
    const [first] = operandsOf(parsed);
    parsed.uses = parsed.uses.flatMap((use) => {
      const { field, option } = use;
      const [given = "", name] = field.text.split("/", 2);
      if (option !== undefined || field.unknown || (use !== first && name === undefined)) return [use];
      const word = given.toLowerCase().replace(/\.(?:v1\.)?(?:apps|batch)$/, "");
      const kind = KINDS.map((each) => each.split(" ")).find((names) => names.includes(word))?.[0];
      if (!kind) return [use];
      return [kind, ...(name ? [name] : [])].map((text) => ({ ...use, field: { ...field, text } }));
    });
  },
};

export const terraform: Quirk = {
  act(run) {
    const { options, subcommand } = run.parsed;
    const destroys = subcommand[0] === "apply" && options.has("destroy");
    if (destroys) alsoRuns(`${posix.basename(run.argv[0]?.text ?? "")} destroy`, run);
    return undefined;
  },
};

/** Any value can be loaded from `file://path`. */
export const aws: Quirk = {
  infer(run) {
    for (const use of run.parsed.uses) {
      if (!/^fileb?:\/\//.test(knownStart(use.field))) continue;
      use.role = "text";
      readAfter(/^fileb?:\/\//, use.field, run);
    }
  },
};
