import { proxyEnvironment } from "./egress/environment.js";
import { INSIDE, PROXY_PORT } from "./frames.js";
import { USER_NAME } from "./scratch.js";
import type { SandboxSpec } from "./spec.js";

/** Nobody is there to page, edit or type a password. */
const UNATTENDED = {
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  DEBIAN_FRONTEND: "noninteractive",
  npm_config_update_notifier: "false",
};

/** The whole environment of a command. Of the host's, it has only what the policy names. */
export function commandEnvironment(spec: SandboxSpec, base: Record<string, string>): Record<string, string> {
  const caFile = spec.egress.roots && `${INSIDE}/roots.pem`;
  return {
    ...base,
    HOME: spec.home,
    USER: USER_NAME,
    LOGNAME: USER_NAME,
    SHELL: "/bin/bash",
    LC_CTYPE: "C.UTF-8",
    GIT_CONFIG_SYSTEM: `${INSIDE}/gitconfig`,
    ...UNATTENDED,
    ...spec.environment,
    ...proxyEnvironment({ port: PROXY_PORT, caFile, nodePreload: `${INSIDE}/proxy.cjs` }),
  };
}
