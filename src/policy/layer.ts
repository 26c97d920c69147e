import type { Bundle } from "./bundle.js";
import { createEngine, type Engine } from "./engine.js";
import type { Rules } from "./rego/evaluate.js";

/** A bundle that is ready to decide. The author's rules are a module of their own, and cannot touch the built-in ones. */
export interface Layer {
  bundle: Bundle;
  guardrails: Engine;
  rules?: Rules;
}

export async function openLayer(bundle: Bundle): Promise<Layer> {
  const rules = bundle.rules && (await (await import("./rego/evaluate.js")).loadRules(bundle.rules));
  return { bundle, guardrails: createEngine(bundle.guardrails, bundle.data), rules };
}
