// Real history repeats itself, and a layer gives the same answer to the same question.
import { hash } from "node:crypto";
import { essentials } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import type { Layer } from "../../policy/layer.js";
import { createRecent } from "./recent.js";

const KEPT_BYTES = 4 * 2 ** 20;
const STEADY_FIELD =
  /\binput\.(?:tool|request|commands|files|network|unknown|principal|sandboxed|mcp|session\.(?:labels|workspace|home))\b/g;
/** Any other use of the input, the clock, and the library's functions that read it. */
const UNSTEADY = /\binput\b|now_ns|in_hours|in_office_hours/;

/** Runs `work` once for each distinct `question`, as far as a bounded memory allows. */
export function remembering<Answer>(
  work: (input: PolicyInput) => Answer,
  question: (input: PolicyInput) => object,
): (input: PolicyInput) => Answer {
  const answers = createRecent<Answer>(KEPT_BYTES);
  return (input) => {
    const key = hash("sha256", JSON.stringify(question(input)), "base64");
    let answer = answers.get(key);
    if (answer === undefined) {
      answer = work(input);
      answers.set(key, answer, JSON.stringify(answer).length);
    }
    return answer;
  };
}

/** The same layer, with the built-in Rego run once for each distinct question. */
export function rememberGuardrails(layer: Layer): Layer {
  return { ...layer, guardrails: remembering(layer.guardrails, essentials) };
}

/**
 * The same for the author's rules, if their text shows that they read neither the time nor the session's id. That
 * trusts the bundle's sources to be those of its wasm, so it is not for a bundle from someone else.
 */
export function rememberRules(layer: Layer): Layer {
  const { rules, bundle } = layer;
  const texts = Object.entries(bundle.manifest.sources).filter(([name]) => name.endsWith(".rego"));
  const code = texts.map(([, text]) => text.replace(STEADY_FIELD, ""));
  if (!rules || code.some((text) => UNSTEADY.test(text))) return layer;
  const steady = (input: PolicyInput): object => ({ ...input, time: "", session: { ...input.session, id: "" } });
  return { ...layer, rules: { evaluate: remembering(rules.evaluate, steady) } };
}
