import { readFileSync } from "node:fs";
import { shippedFile } from "../source.js";
import { HOST_PREFIX, HOSTED } from "./builtins/registry.js";

interface Capabilities {
  builtins: { name: string; decl: unknown }[];
}

/** OPA's declarations of the built-ins that rules may call. */
export function allowedBuiltins(): Capabilities {
  return JSON.parse(readFileSync(shippedFile("lib/capabilities.json"), "utf8"));
}

/** opa has no code for a built-in under a new name, so it compiles a call to the host. */
export function capabilitiesFile(): string {
  const { builtins, ...rest } = allowedBuiltins();
  const renamed = builtins.filter(({ name }) => HOSTED.includes(name));
  return JSON.stringify({
    ...rest,
    builtins: [...builtins, ...renamed.map(({ name, decl }) => ({ name: HOST_PREFIX + name, decl }))],
  });
}

/** Follows an expression, and renames the hosted built-ins in everything that it evaluates, operators included. */
export const WITH_HOSTED = HOSTED.map((name) => `with ${name} as ${HOST_PREFIX}${name}`).join(" ");
