import { RegoSet, type Value } from "../value.js";
import { displayed } from "./go-text.js";
import { members } from "./operands.js";

/** The compiler gives an expression's part as the set of its values. */
export function templateString(parts: Value): string {
  const texts = members(parts).map((part) => {
    const [value = "<undefined>", ...others] = part instanceof RegoSet ? part.members : [part];
    if (others.length > 0) throw new Error("conflict: an expression in a template string has more than one value");
    return displayed(value);
  });
  return texts.join("");
}
