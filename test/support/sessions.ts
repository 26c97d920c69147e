import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { tempFolder } from "./folders.js";

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

export function git(cwd, ...args) {
  return execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@a.test", ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  });
}

/** Makes a folder a repository, with these files in its first commit. */
export function commitAll(folder, ...files) {
  git(folder, "init", "-q", "-b", "main");
  git(folder, "config", "user.name", "T");
  git(folder, "config", "user.email", "t@a.test");
  git(folder, "add", "--", ...(files.length > 0 ? files : ["."]));
  git(folder, "commit", "-qm", "first");
  return folder;
}

export function policyFile(guardrails, others = {}) {
  const folder = tempFolder({
    "guardrails.yaml": typeof guardrails === "string" ? guardrails : stringify(guardrails),
    ...others,
  });
  return Object.keys(others).length > 0 ? folder : join(folder, "guardrails.yaml");
}

export function auditEntries(dataDir) {
  const folder = join(dataDir, "audit");
  const segments = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  return segments.flatMap((name) =>
    readFileSync(join(folder, name), "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );
}

/**
 * Returns a function that opens a gateway and a session for the running test. Its options are the gateway's, with
 * `files` or `workspace`, `guardrails` (added to the default policy) and `session`.
 */
export function sessionsOf(createGateway, common = {}) {
  return async ({ files, workspace = tempFolder(files), guardrails, session: sessionOptions, ...options } = {}) => {
    const { dataDir = tempFolder(), policy = guardrails && policyFile({ extends: "default", ...guardrails }) } =
      options;
    const gateway = await createGateway({ sandbox: "bubblewrap", ...common, ...options, dataDir, policy });
    onTestFinished(gateway.close);
    const session = await gateway.openSession({ workspace, ...sessionOptions });
    const call = (tool, input, more) => session.call({ tool, input }, more);
    const bash = (command, input, more) => call("Bash", { command, ...input }, more);
    return {
      gateway,
      session,
      workspace,
      dataDir,
      call,
      bash,
      /** Runs code that analysis does not read, so only the sandbox stands in its way. */
      script: (text, input, more) =>
        bash(
          `node -e 'require("child_process").spawnSync("bash", ["-c", atob("${btoa(text)}")], { stdio: "inherit" })'`,
          input,
          more,
        ),
      decide: (command) => session.check({ tool: "Bash", input: { command } }),
      read: (name) => readFileSync(join(workspace, name), "utf8"),
      entries: () => auditEntries(dataDir),
    };
  };
}
