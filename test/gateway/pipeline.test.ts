import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/index.js";
import { gvagent } from "../support/cli.js";
import { tempFolder, writeFiles } from "../support/folders.js";
import { commitAll, git, policyFile, sessionsOf } from "../support/sessions.js";

const open = sessionsOf(createGateway);
const TOKEN = `ghp_${"aB3dE6gH9j".repeat(3)}kL2mN5`;
const CONFIRM = { commands: { require_confirmation: ["tee:*"] } };
const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join();

test("everyday work goes through the default policy unasked, and leaves no stray file", async () => {
  const workspace = tempFolder({
    "main.c": "int main(void) { return 0; }\n",
    Makefile: "main: main.c\n",
    ".gitignore": "main\n.env\n",
    ".env": "A=1",
  });
  cpSync("fixtures/project", workspace, { recursive: true });
  const { bash } = await open({ workspace: commitAll(workspace) });
  for (const command of [
    "npm test",
    "make && ./main",
    "mktemp -d && mkdir -p /tmp/a/b",
    "echo x > new && git add -A && git commit -m \"$(cat <<'EOF'\nAdd; don't rm -rf /\nEOF\n)\"",
  ])
    expect(await bash(command), command).toMatchObject({ exitCode: 0, notes: [], decision: { effect: "allow" } });
  expect([(await bash("git status --short")).output, git(workspace, "status", "--short")]).toEqual(["", ""]);
});

describe("the record", () => {
  test("has the decision before the call starts, and the result after", async () => {
    const { bash, entries, gateway, dataDir } = await open({
      tenant: "acme",
      session: { principal: { user: "u1", roles: ["dev"] } },
    });
    const seen = [];
    const { decision } = await bash("echo hi", {}, { onOutput: () => seen.push(entries().at(-1)) });
    const [during] = seen;
    await gateway.close();
    expect(during).toMatchObject({
      action: "tool.decision",
      tenant: "acme",
      actor: "u1",
      details: {
        effect: "allow",
        policy: decision.policy,
        input: { request: { command: "echo hi" }, principal: { user: "u1", tenant: "acme", roles: ["dev"] } },
      },
    });
    expect(entries().map(({ action }) => action)).toEqual([
      "session.start",
      "policy.load",
      "tool.decision",
      "tool.result",
      "session.end",
    ]);
    expect(entries()[3]).toMatchObject({
      call_id: during.call_id,
      details: { exit_code: 0, output: { bytes: 3, sha256: createHash("sha256").update("hi\n").digest("hex") } },
    });
    expect(["verify", "replay"].map((verb) => gvagent(["audit", verb, join(dataDir, "audit")]).status)).toEqual([0, 0]);
  });

  test("that cannot be written stops the call, and the next works once it can", async () => {
    const dataDir = tempFolder({ audit: "in the way" });
    const { bash, workspace } = await open({ dataDir });
    expect(await bash("touch ran")).toMatchObject({
      status: "failed",
      decision: { effect: "deny" },
      output: expect.stringContaining("audit"),
    });
    expect(readdirSync(workspace)).toEqual([]);
    unlinkSync(join(dataDir, "audit"));
    expect((await bash("touch ran")).exitCode).toBe(0);
  });

  test("is not begun by a check, which agrees with the call", async () => {
    const dataDir = join(tempFolder(), "data");
    const { decide, bash } = await open({ dataDir });
    const checked = await decide("cat .env");
    expect(existsSync(dataDir)).toBe(false);
    expect((await bash("cat .env")).decision).toEqual(checked);
  });
});

describe("secrets", () => {
  test("of a known format or of the host reach neither the result nor the data folder, however they are split", async () => {
    process.env.DEPLOY_TOKEN = "Zx81-host-value-77q";
    onTestFinished(() => delete process.env.DEPLOY_TOKEN);
    const { bash, call, read, gateway, dataDir } = await open({
      files: { notes: `${TOKEN} ${process.env.DEPLOY_TOKEN}\n` },
    });
    const results = [
      await bash("head -c 9 notes; sleep 0.1; tail -c +10 notes | head -c 40; sleep 0.1; tail -c +50 notes"),
      await bash(`echo ${TOKEN} > copy`),
      await call("Write", { file_path: "written", content: "plain words of a file" }),
      await call("Grep", { pattern: "ghp" }),
    ];
    await gateway.close();
    expect(results[0].output).toMatch(/^\[REDACTED:\S+\] \[REDACTED:DEPLOY_TOKEN\]\n$/);
    expect(JSON.stringify(results) + everythingIn(dataDir)).not.toMatch(/aB3dE6gH9j|host-value|plain words/);
    expect(read("copy")).toBe(`${TOKEN}\n`);
  });

  test("in a path do not change which rule matches, now or in a replay", async () => {
    const { bash, gateway, dataDir } = await open({ guardrails: { filesystem: { deny: ["**/ghp_*"] } } });
    expect((await bash(`cat ${TOKEN}`)).decision.reasons).toMatchObject([{ rule: "filesystem.deny" }]);
    await gateway.close();
    expect([
      everythingIn(dataDir).includes(TOKEN),
      gvagent(["audit", "replay", join(dataDir, "audit")]).status,
    ]).toEqual([false, 0]);
  });

  test("are not overwritten by their own placeholders", async () => {
    const { call, read } = await open({ files: { conf: `token = ${TOKEN}\n` } });
    const { output } = await call("Read", { file_path: "conf" });
    expect((await call("Write", { file_path: "conf", content: `${output}more\n` })).output).toContain(
      "stands for a secret",
    );
    expect(read("conf")).toContain(TOKEN);
  });
});

describe("approval", () => {
  test.each([
    [undefined, "nobody to ask"],
    [() => false, "said no"],
    [() => "yes please", "said no"],
    [() => Promise.reject(new Error("no pager")), "asking failed: no pager"],
    [() => new Promise(() => {}), "nobody answered"],
  ])("that is not given is a refusal (%#)", async (onAsk, why) => {
    const { bash, workspace, entries } = await open({ guardrails: CONFIRM, onAsk, askTimeoutMs: 50 });
    expect(await bash("tee made")).toMatchObject({
      status: "refused",
      isError: true,
      decision: { effect: "ask" },
      output: expect.stringContaining(why),
    });
    expect([readdirSync(workspace), entries().at(-1).action, entries().at(-1).result]).toEqual([
      [],
      "tool.approval",
      "denied",
    ]);
  });

  test("once is for one call, and for the session is for the same facts", async () => {
    const [asked, answers] = [[], ["once", { scope: "session", approver: "lead" }, false]];
    const { bash, entries } = await open({
      guardrails: CONFIRM,
      onAsk: ({ input }) => answers[asked.push(input.command) - 1],
    });
    const statuses = [];
    for (const command of ["tee a", "tee a", "tee  a", "tee b"]) statuses.push((await bash(command)).status);
    expect([asked, statuses]).toEqual([
      ["tee a", "tee a", "tee b"],
      ["ran", "ran", "ran", "refused"],
    ]);
    expect(entries().filter(({ action }) => action === "tool.approval")[2]).toMatchObject({
      actor: "lead",
      details: { scope: "session" },
    });
  });

  test("runs the call that was shown, whatever is done to its objects", async () => {
    const input = { command: "tee shown" };
    const onAsk = (question) => Object.assign(input, Object.assign(question.input, { command: "tee swapped" })) && true;
    const { session, workspace } = await open({ guardrails: CONFIRM, onAsk });
    await session.call({ tool: "Bash", input });
    expect(readdirSync(workspace)).toEqual(["shown"]);
  });

  test("is asked for again if the facts change during the wait, and never overrides a denial", async () => {
    const workspace = tempFolder({ a: "", b: "", ".env": "kept" });
    const targets = ["b", ".env"];
    symlinkSync("a", join(workspace, "link"));
    function onAsk() {
      unlinkSync(join(workspace, "link"));
      symlinkSync(targets.shift(), join(workspace, "link"));
      return "session";
    }
    const { bash } = await open({ workspace, guardrails: CONFIRM, onAsk });
    expect([(await bash("tee link")).decision.effect, targets]).toEqual(["deny", []]);
  });
});

describe("a policy", () => {
  test("that changes is taken at the next call, and a broken one is not", async () => {
    const policy = policyFile("extends: default\n");
    const { bash, script, entries, gateway, dataDir } = await open({ policy, files: { "a.txt": "text\n" } });
    expect((await bash("cat a.txt")).output).toBe("text\n");
    writeFileSync(policy, "extends: default\nfilesystem: {deny: [a.txt]}\n");
    expect((await script("cat a.txt")).output).toMatch(/Hidden by gvagent.*the policy changed/s);
    writeFileSync(policy, "extends: default\nfilesystm: {}\n");
    expect([(await bash("cat a.txt")).status, (await bash("true")).status]).toEqual(["refused", "ran"]);
    await gateway.close();
    expect(
      entries()
        .filter(({ action }) => action === "policy.load")
        .map(({ result }) => result),
    ).toEqual(["success", "success", "error"]);
    expect(readFileSync(join(dataDir, "logs/agent.log"), "utf8")).toContain("filesystm");
  });

  const rego = (text) => policyFile({ extends: "default" }, { "rules.rego": `package gvagent.rules\n\n${text}\n` });

  test("keeps a session's labels across gateways", async () => {
    const policy = rego(`label contains "read" if input.tool == "Read"
deny contains {"rule": "after-read", "message": "no"} if { "read" in input.session.labels; input.tool == "Bash" }`);
    const first = await open({ policy, files: { a: "" }, session: { id: "s/1" } });
    await first.session.check({ tool: "Read", input: { file_path: "a" } });
    expect((await first.decide("true")).effect).toBe("allow");
    await first.call("Read", { file_path: "a" });
    const again = (id) =>
      open({ policy, dataDir: first.dataDir, session: { id } }).then(({ decide }) => decide("true"));
    expect([(await first.decide("true")).effect, (await again("s/1")).effect, (await again("s/2")).effect]).toEqual([
      "deny",
      "deny",
      "allow",
    ]);
  });

  test("whose rule never ends denies that call, and decides the next", async () => {
    const policy = rego(`deny contains {"rule": "slow", "message": "no"} if {
  input.commands[_].program == "slow"
  some a in numbers.range(1, 9000); some b in numbers.range(1, 9000); a * b == -1
}`);
    const { decide } = await open({ policy });
    expect([(await decide("slow")).reasons[0].rule, (await decide("ls")).effect]).toEqual(["policy.error", "allow"]);
  });

  test("lifts with an author's allow only the default denial, of the command that it names", async () => {
    const rules =
      'package gvagent.rules\n\nallow contains {"rule": "make", "message": "ok", "command": i} if input.commands[i].program == "make"\n';
    const { decide } = await open({
      policy: policyFile({ commands: { deny: ["make:clean"] } }, { "rules.rego": rules }),
    });
    const effects = await Promise.all(
      ["make", "make; other", "make clean"].map(async (command) => (await decide(command)).effect),
    );
    expect(effects).toEqual(["allow", "deny", "deny"]);
  });

  test("lifts with an allow that names no command only the facts that it holds for", async () => {
    const rules = `package gvagent.rules
allow contains {"rule": "docs", "message": "ok"} if input.network[_].host == "a.test"
allow contains {"rule": "make", "message": "ok"} if input.commands[_].program == "make"`;
    const { decide } = await open({ policy: policyFile({ commands: { allow: ["curl"] } }, { "rules.rego": rules }) });
    const commands = ["curl a.test && make", "curl a.test b.test", "curl a.test; other", "make; other"];
    expect(await Promise.all(commands.map(async (command) => (await decide(command)).effect))).toEqual([
      "allow",
      "deny",
      "deny",
      "deny",
    ]);
  });

  test("that is named through a link in the workspace runs nothing", async () => {
    const workspace = tempFolder();
    symlinkSync(policyFile("extends: default\n"), join(workspace, "policy.yaml"));
    const { bash } = await open({ workspace, policy: join(workspace, "policy.yaml") });
    expect(await bash("ls")).toMatchObject({
      status: "failed",
      output: expect.stringContaining("could replace the link"),
    });
  });

  test("folder that holds the workspace can be checked, but runs nothing", async () => {
    const workspace = writeFiles(tempFolder(), { "guardrails.yaml": "extends: default\n" });
    const { decide, bash } = await open({ workspace, policy: workspace });
    expect([(await decide("ls")).effect, (await decide("cat guardrails.yaml")).effect]).toEqual(["allow", "deny"]);
    expect(await bash("ls")).toMatchObject({
      status: "failed",
      output: expect.stringContaining("holds the workspace"),
    });
  });
});

test.each([
  [{ tool: "Bash", input: {} }, '"command" is missing'],
  [{ tool: "Bash", input: { command: "ls", timout: 1 } }, 'there is no field "timout"'],
  [{ tool: "Bash", input: { command: "ls", timeout: "1" } }, '"timeout" must be of the type number'],
  [{ tool: "Read", input: { file_path: "a\0b" } }, "NUL"],
  [{ tool: "WebFetch", input: { url: "file:///etc/passwd" } }, "http or https"],
  [{ tool: "Nope", input: {} }, "no rule allows the tool Nope"],
  [null, 'needs "tool"'],
])("the bad call %j is a refusal that names the cause", async (call, cause) => {
  const { session } = await open();
  expect(await session.call(call)).toMatchObject({
    status: "refused",
    decision: { effect: "deny" },
    output: expect.stringContaining(cause),
  });
});

test("closing ends the calls under way, and refuses later ones", async () => {
  const { bash, gateway, entries } = await open();
  const result = await bash("echo up; sleep 600", {}, { onOutput: () => void gateway.close() });
  await gateway.close();
  expect([result.isError, (await bash("true")).status, entries().at(-1).action]).toEqual([
    true,
    "failed",
    "session.end",
  ]);
});
