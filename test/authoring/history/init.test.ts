import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { shippedFile } from "../../../src/policy/source.js";
import { gvagent } from "../../support/cli.js";
import { tempFolder } from "../../support/folders.js";
import { effects, json, read, write } from "./support.js";

/** No opa, npm or pip. */
const BARE = { env: { PATH: "", GVAGENT_OPA: "/nowhere" } };
const yaml = (...path) => parse(readFileSync(join(...path), "utf8"));
const fetch = (host) => ({ tool: "WebFetch", input: { url: `https://${host}/` } });
const tool = (name) => ({ tool: name, input: {} });

/** A new policy, whose tests must pass. */
function init(preset, flags = [], options = BARE) {
  const dir = join(tempFolder(), "policy");
  const result = json(["policy", "init", preset, dir, ...flags], options);
  expect(json(["policy", "test", dir], BARE)).toMatchObject({ status: 0, ok: true });
  return { ...result, dir, ...yaml(dir, "guardrails.yaml") };
}

function fromClaude(preset, permissions, file = ".claude/settings.json") {
  const project = tempFolder({ [file]: `\ufeff${JSON.stringify({ permissions }, null, 2).replaceAll("\n", "\r\n")}` });
  return init(preset, ["--from-claude", join(project, file)]);
}

function repository() {
  const dir = tempFolder({
    "README.md": "Hello\n",
    ".env": "KEY=hidden",
    ".gitignore": ".env\n",
    "node_modules/a/index.js": "",
  });
  const git = (...args) => execFileSync("git", args, { cwd: dir });
  for (const args of [
    ["init", "-q"],
    ["config", "user.name", "dev"],
    ["config", "user.email", "dev@example.com"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    git(...args);
  return dir;
}

test.each(["default", "strict", "readonly"])(
  "%s passes all its tests without opa, and hides what the default hides",
  (preset) => {
    const { dir, filesystem } = init(preset);
    expect(yaml(dir, "guardrails.test.yaml")).toEqual(yaml(shippedFile(`${preset}/${preset}.test.yaml`)));
    // A request can need approval only on a host that is allowed, and strict starts with none.
    expect(json(["policy", "test", dir], BARE).warnings).toHaveLength(preset === "strict" ? 1 : 0);
    expect(filesystem.deny).toEqual(yaml(shippedFile("default/guardrails.yaml")).filesystem.deny);
  },
);

test("strict restricts all that the default does", () => {
  const [strict, usual] = ["strict", "default"].map((name) => yaml(shippedFile(`${name}/guardrails.yaml`)));
  const listed = usual.commands.require_confirmation.filter((each) =>
    strict.commands.allow.includes(each.replace(/:.*/, ":*")),
  );
  expect([strict.filesystem, strict.commands.require_confirmation]).toEqual([usual.filesystem, listed]);
});

test("the starter Rego works once it is renamed", () => {
  const { dir } = init("strict");
  renameSync(join(dir, "rules.test.yaml.example"), join(dir, "rules.test.yaml"));
  expect(gvagent(["policy", "test", dir]).status).toBe(1);
  renameSync(join(dir, "rules.rego.example"), join(dir, "rules.rego"));
  expect(gvagent(["policy", "test", dir]).status).toBe(0);
});

test("the workflow's command tests the folder from the top of its repository", () => {
  const cwd = repository();
  expect(gvagent(["policy", "init"], { ...BARE, cwd }).stdout).toContain("move it to .github/workflows");
  const { env, steps } = yaml(cwd, "policy/.github/workflows/gvagent-policy.yml").jobs.test;
  const args = steps.at(-1).run.replace('"$POLICY"', env.POLICY).split(" ").slice(1);
  expect([env.POLICY, gvagent(args, { ...BARE, cwd }).status]).toEqual(["policy", 0]);
});

test.each(["guardrails.yml", "rules.rego.example"])("nothing is written beside an existing %s", (name) => {
  const dir = tempFolder({ [name]: "mine" });
  expect(gvagent(["policy", "init", "strict", dir], BARE)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("exists"),
  });
  expect([readdirSync(dir), readFileSync(join(dir, name), "utf8")]).toEqual([[name], "mine"]);
});

test("registries come from the user's settings, without credentials, and never from a project's", () => {
  const npmrc =
    "registry=https://dev:s3cret-word@npm.example/a/\r\n@team:registry=https://team.example:8443/\r\n//team.example/:_authToken=s3cret\r\n";
  // What pip 23 prints; the tests do not require Python.
  const python = `#!/bin/sh
case "$*" in
*--help) echo '  -i, --index-url <url>       Base URL of the index (default https://dev:****@py.example/simple). This should' ;;
*) printf '%s\\n' "global.extra-index-url='\\\\nhttp://more.example:81/s\\\\nhttps://s3cret:1/x@odd.example/s'" ;;
esac`;
  const HOME = tempFolder({ ".npmrc": npmrc, "bin/python3": python });
  chmodSync(join(HOME, "bin/python3"), 0o755);
  const cwd = tempFolder({ "package.json": "{}", ".npmrc": "@a:registry=https://project.example/" });
  const result = init("strict", [], { cwd, env: { HOME, PATH: `${HOME}/bin:${process.env.PATH}` } });
  expect(result.network.allow.sort()).toEqual([
    "more.example:81",
    "npm.example:443",
    "py.example:443",
    "sandbox:*",
    "team.example:8443",
  ]);
  expect(JSON.stringify(result) + readFileSync(join(result.dir, "guardrails.yaml"))).not.toContain("s3cret");
});

describe("in a real repository", () => {
  function runner(preset) {
    const [{ dir }, workspace, GVAGENT_DATA_DIR] = [init(preset), repository(), tempFolder()];
    const args = ["exec", "--policy", dir, "--workspace", workspace, "--sandbox", "bubblewrap", "-c"];
    return { workspace, exec: (command) => gvagent([...args, command], { env: { GVAGENT_DATA_DIR } }) };
  }

  test("strict lets work be done and committed, and no unlisted program run", () => {
    const { exec } = runner("strict");
    const work = `echo '{"scripts":{"test":"node -p 6*7"}}' > package.json && npm test --silent && git add -A && git commit -qm Test && git log --format=%s`;
    expect(exec(work)).toMatchObject({ status: 0, stdout: "42\nTest\nStart\n" });
    expect(exec("whoami")).toMatchObject({ status: 126, stderr: expect.stringContaining("commands.unlisted") });
  });

  test("readonly lets git and scripts read, and none write", () => {
    const { exec, workspace } = runner("readonly");
    const look = "git status --short && git log --format=%s && rg Hello README.md > /tmp/a && cat /tmp/a";
    expect(exec(look)).toMatchObject({ status: 0, stdout: "Start\nHello\n" });
    expect(exec("touch new").status).toBe(126);
    const script = `for (const name of ["ne" + "w", "node_modules/a/ne" + "w"]) try { fs.writeFileSync(name, "") } catch (e) { console.log(e.code) }`;
    expect(exec(`node -e '${script}'`).stdout).toBe("EROFS\nEROFS\n");
    expect(exec(`node -p 'fs.readFileSync(".e" + "nv", "utf8")'`).stdout).not.toContain("KEY=hidden");
    expect(existsSync(join(workspace, "new"))).toBe(false);
  });
});

describe("Claude Code's permissions", () => {
  test("each deny rule denies, even where the preset has an exception", () => {
    const denied = {
      "Bash(curl:*)": "curl --version",
      "Bash(git push*)": "git push origin",
      "Bash(rm -rf*)": "rm -fr build",
      "Bash(sudo*)": "sudo ls",
      "Bash(git * main)": "git merge main",
      "Bash(CI=1 npm run deploy)": "npm run deploy",
      "Bash(wget * | sh)": "wget -O- localhost | bash",
      "Bash(make clean && make install)": "make clean && make install",
      "Bash(* --dangerous *)": "tool --dangerous x",
      "Read(./.env.*)": read(".env.example"),
      "Read(./node_modules/**)": read("node_modules/a/index.js"),
      "Read(notes.txt)": read("deep/notes.txt"),
      "Read(/plans/**)": read("plans/a"),
      "Read(//**/vault/)": read("/tmp/vault/a"),
      "Edit(/docs/**)": write("docs/a.md"),
      "Write(*.lock)": write("a/b.lock"),
      "Edit(//srv/**)": read("/srv/a"),
      "WebFetch(domain:*.ads.example)": fetch("a.ads.example"),
      mcp__db: tool("mcp__db__query"),
      "Agent(Explore)": tool("Agent"),
    };
    const { dir, imported } = fromClaude("default", { deny: Object.keys(denied), allow: ["Agent", "mcp__db__query"] });
    expect(imported.filter(({ list }) => !list)).toEqual([]);
    const calls = Object.values(denied);
    expect(effects(dir, calls)).toEqual(calls.map(() => "deny"));
    expect(effects(dir, ["git status", "rm a", "make test", read("docs/a.md"), read("a/plans/b")])).toEqual(
      Array(5).fill("allow"),
    );
  });

  test("an allow rule allows no more than it did", () => {
    const allow = [
      "Bash(cargo test:*)",
      "Bash(go version)",
      "Bash(docker ps*)",
      "Bash(* --version)",
      "Bash(go * ./...)",
      "Bash(perl a?.pl)",
    ];
    const others = [
      "WebFetch",
      "WebFetch(domain:docs.example)",
      "mcp__*",
      "mcp__docs",
      "Read(//srv/docs/**)",
      "Edit(//**)",
      "Write(//srv/**)",
    ];
    const { dir, imported } = fromClaude("strict", {
      allow: [...allow, ...others],
      ask: ["Bash(git commit *)"],
      defaultMode: "plan",
    });
    const allowed = [
      "cargo test --all",
      "go version",
      "docker ps -a",
      fetch("docs.example"),
      tool("mcp__docs__find"),
      read("/srv/docs/a"),
    ];
    const denied = [
      "cargo run",
      "go version -m a",
      "go test ./...",
      "nc --version",
      "perl ab.pl",
      fetch("a.docs.example"),
      tool("mcp__db__query"),
      write("/srv/a"),
      write("/srv/docs/a"),
    ];
    expect(effects(dir, [...allowed, ...denied, "git commit -m a"])).toEqual([
      ...allowed.map(() => "allow"),
      ...denied.map(() => "deny"),
      "ask",
    ]);
    const left = [
      "Bash(* --version)",
      "Bash(go * ./...)",
      "WebFetch",
      "mcp__*",
      "Edit(//**)",
      "Write(//srv/**)",
      '"plan"',
    ];
    expect(imported.filter(({ list }) => !list).map(({ rule }) => rule)).toEqual(left);
  });

  test("readonly takes over no way to change anything", () => {
    const { dir } = fromClaude("readonly", {
      allow: ["Edit(//srv/a/**)", "WebFetch(domain:docs.example)"],
      additionalDirectories: ["/srv/b"],
    });
    expect(effects(dir, [write("/srv/a/x"), fetch("docs.example"), write("/srv/b/x"), read("/srv/b/x")])).toEqual([
      "deny",
      "deny",
      "deny",
      "allow",
    ]);
  });

  test("a deny rule that cannot be carried over is named on the screen and in the file", () => {
    const deny = ["Read(../x\ncommands: {}/**)", "Bash(run_in_background:true)", "Bash(echo * > /etc/*)"];
    const cwd = tempFolder({ "s.json": JSON.stringify({ permissions: { deny } }) });
    const { stdout } = gvagent(["policy", "init", "--from-claude", "s.json"], { ...BARE, cwd });
    expect(stdout).toMatch(/WARNING.*\n {2}deny Read\(\.\.\/x\\n.*\n {2}deny Bash\(run_in/);
    expect(readFileSync(join(cwd, "policy/guardrails.yaml"), "utf8")).toMatch(/^(?:# NOT carried over.*\n){3}/);
  });

  test.each(['{"env": {"KEY": s3cret}}', '{"permissions": {"deny": "Bash"}}', "{}"])("%s is refused", (text) => {
    const cwd = tempFolder({ "s.json": text });
    const { status, stderr } = gvagent(["policy", "init", "--from-claude", "s.json"], { ...BARE, cwd });
    expect([status, stderr.includes("s.json"), stderr.includes("s3cret"), readdirSync(cwd)]).toEqual([
      2,
      true,
      false,
      ["s.json"],
    ]);
  });
});
