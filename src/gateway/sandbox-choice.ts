import type { Backend } from "../sandbox/backend.js";
import { bubblewrap } from "../sandbox/bubblewrap/backend.js";

export const SANDBOXES = ["bubblewrap", "docker"] as const;

export type SandboxName = (typeof SANDBOXES)[number];

export type SandboxOption = SandboxName | { type?: SandboxName; image?: string; runtime?: string };

export interface SandboxChoice {
  /** Without a choice: bubblewrap, and Docker where that cannot run. */
  candidates: readonly SandboxName[];
  backendOf(name: SandboxName): Promise<Backend>;
}

export function chooseSandbox(option: SandboxOption = {}): SandboxChoice {
  const { type, ...container } = typeof option === "string" ? { type: option } : option;
  if (type !== undefined && !SANDBOXES.includes(type))
    throw new Error(`"${type}" is not a sandbox; choose ${SANDBOXES.join(" or ")}`);
  const wantsContainer = Object.values(container).some(Boolean);
  if (wantsContainer && type === "bubblewrap") throw new Error("an image or a runtime needs the docker sandbox");
  const named = type ?? (wantsContainer ? "docker" : undefined);
  return {
    candidates: named ? [named] : SANDBOXES,
    backendOf: async (name) =>
      name === "bubblewrap" ? bubblewrap : (await import("../sandbox/docker/backend.js")).docker(container),
  };
}
