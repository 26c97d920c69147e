import type { Facts, NetworkFact } from "../analysis/facts.js";
import type { Finding } from "./engine.js";

export interface Principal {
  user: string;
  tenant: string;
  roles: string[];
}

export interface ConnectionFact extends NetworkFact {
  /** What the name resolved to. */
  address?: string;
  /** A loopback, private or link-local address. */
  private?: true;
  method?: string;
  path?: string;
}

/** The document that Rego decides on and the log stores. policies/schemas/input.json describes it. */
export interface PolicyInput extends Facts {
  tool: string;
  request: Record<string, unknown>;
  network: ConnectionFact[];
  principal: Principal;
  session: { id: string; workspace: string; home: string; labels: string[] };
  time: string;
  sandboxed: boolean;
  mcp?: { server: string; tool: string };
  /** By bundle: the guardrails' findings on the call as it was, where redaction would have changed them. */
  withheld?: Record<string, Finding[]>;
}
