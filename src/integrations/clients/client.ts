export const CLIENTS = ["claude", "codex", "gemini"] as const;

export type Client = (typeof CLIENTS)[number];

/** The name that `launch` gives the gateway's MCP server. The hook leaves that server's calls to it. */
export const OWN_SERVER = "gvagent";
