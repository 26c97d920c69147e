import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createGateway } from "../../src/index.js";
import { isListed, pathLists } from "../../src/policy/access/rules.js";
import { buildBundle } from "../../src/policy/build.js";
import { unpackBundle } from "../../src/policy/bundle.js";
import { createEngine } from "../../src/policy/engine.js";
import { tempFolder } from "../support/folders.js";
import { policyFile, sessionsOf } from "../support/sessions.js";

const open = sessionsOf(createGateway);
const ANYWHERE = { filesystem: { allow: ["./**", "/usr/**", "/srv/**"] } };

/** The effect and the first rule for each command. Nothing is executed. */
async function verdicts(guardrails, commands, options) {
  const { decide } = await open({ policy: [guardrails].flat().map((each) => policyFile(each)), ...options });
  const decisions = await Promise.all(commands.map(decide));
  return Object.fromEntries(
    decisions.map(({ effect, reasons }, i) => [
      commands[i],
      effect === "allow" ? effect : `${effect} ${reasons[0].rule}`,
    ]),
  );
}

const holds = async (guardrails, expected, options) =>
  expect(await verdicts(guardrails, Object.keys(expected), options)).toEqual(expected);

test("the shipped wasm is what its Rego compiles to", () => {
  const built = join(tempFolder(), "guardrails.wasm");
  execFileSync(process.execPath, ["scripts/compile-guardrails.mjs", built]);
  expect(readFileSync(built).equals(readFileSync("policies/guardrails.wasm"))).toBe(true);
});

describe("command patterns", () => {
  const DENIED = "deny commands.deny";
  const UNLISTED = "deny commands.unlisted";
  test.each([
    [
      "rm:-rf /*",
      {
        "rm -fr /usr": DENIED,
        "rm --recursive --force x /srv/": DENIED,
        "rm -rf /": DENIED,
        "rm -rf build": "allow",
        "rm -f /srv": "allow",
        'rm -rf "$x"': "ask unknown.argument",
        'rm -f -- "$x"': "allow",
      },
    ],
    [
      "kubectl:-n prod-* *",
      {
        "kubectl get pods --namespace=prod-1": DENIED,
        "kubectl -nprod-2 delete x": DENIED,
        "kubectl -n dev get x": "allow",
        'kubectl -n "$n" get x': "ask unknown.argument",
      },
    ],
    [
      "git:push --force * main",
      {
        "git -C . push origin +main": DENIED,
        "git push -uf origin HEAD:main": DENIED,
        "git push origin main": "allow",
        "git push -f origin side": "allow",
      },
    ],
    ["aws:ec2 terminate-*", { "aws ec2 terminate-instances": DENIED, "aws ec2 describe-instances": "allow" }],
    ["npx:evil *", { "npx evil now": DENIED, "npx prettier .": "allow" }],
    ["python*", { "python3.11 -V": DENIED, "./python": DENIED, "perl -v": "allow" }],
    ["cat:* | sh", { "cat a | tr a b | zsh": DENIED, 'bash -c "$(cat a)"': DENIED, "cat a | wc; sh -c :": "allow" }],
  ])("deny %s matches meaning", (pattern, expected) =>
    holds({ ...ANYWHERE, commands: { allow: ["*"], deny: [pattern] } }, expected),
  );

  test.each([
    [
      "git:status",
      {
        "git status": "allow",
        "git status -s": UNLISTED,
        "git stash": UNLISTED,
        "./git status": UNLISTED,
        "/usr/bin/git status": "allow",
      },
    ],
    [
      "npm:run test *",
      {
        "npm run test": "allow",
        "npm run-script test -- a": "allow",
        "npm run deploy test": UNLISTED,
        'npm run "$x" test': "ask unknown.argument",
      },
    ],
    [
      "rm:build/*",
      { "rm build/a build/b": "allow", "rm build/a src/b": UNLISTED, "rm -r build/a": UNLISTED, rm: UNLISTED },
    ],
    ["npx:prettier *", { "npx prettier -w .": "allow", "npx other": UNLISTED, "prettier .": UNLISTED }],
    ["./gradlew:*", { "./gradlew build": "allow", "cd sub && ./gradlew": UNLISTED, gradlew: UNLISTED }],
  ])("allow %s admits no more than it names", (pattern, expected) =>
    holds({ ...ANYWHERE, commands: { allow: [pattern] } }, expected),
  );

  test("deny wins over confirmation, which needs an allow rule", () =>
    holds(
      { commands: { allow: ["git"], deny: ["git:push --force"], require_confirmation: ["git:push", "make"] } },
      { "git push -f": DENIED, "git push": "ask commands.require_confirmation", make: UNLISTED, "echo hi": "allow" },
    ));
});

describe("path patterns", () => {
  test("a deny applies as written and as resolved, and an allow only as resolved", async () => {
    const workspace = tempFolder({ "open/a": "", "closed/a": "" });
    symlinkSync("../open/a", join(workspace, "open/b.secret"));
    symlinkSync("../closed", join(workspace, "open/door"));
    const guardrails = { filesystem: { allow: ["open/**"], deny: ["**/*.secret"] }, commands: { allow: ["*"] } };
    await holds(
      guardrails,
      {
        "cat open/a": "allow",
        "ls open": "allow",
        "cat open/b.secret": "deny filesystem.deny",
        "mv open/door open/d; cat open/d/a": "deny filesystem.unlisted",
        "cat open/door/a": "deny filesystem.unlisted",
      },
      { workspace },
    );
  });

  test("a deny that is written through a link holds for the real path", async () => {
    const root = tempFolder({ "real/private/a": "" });
    symlinkSync("real", join(root, "link"));
    const guardrails = { extends: "default", filesystem: { deny: [`${root}/link/private/**`] } };
    await holds(guardrails, { "cat private/a": "deny filesystem.deny" }, { workspace: join(root, "real") });
  });

  test("Rego and the sandbox's matcher agree on every pattern and path", async () => {
    const name = fc.constantFrom("a", "b", "ab", "a.b", ".a", "é-b", "a\nb");
    const part = fc.oneof(name, fc.constantFrom("*", "**", "a*", "*b", "*.b", "?", "[ab]", "{a,b}", "*-*", "*a*"));
    const pattern = fc.tuple(
      fc.constantFrom("/w/", "./", "~/", "**/", "!**/", "!./"),
      fc.array(part, { minLength: 1, maxLength: 3 }),
    );
    const path = fc.tuple(fc.constantFrom("/w", "/w/s", "/h", "/w/sb"), fc.array(name, { maxLength: 4 }));
    const session = { workspace: "/w/s", home: "/h" };
    let matched = 0;
    await fc.assert(
      fc.asyncProperty(
        fc.array(pattern, { minLength: 1, maxLength: 3 }),
        fc.array(path, { minLength: 30, maxLength: 30 }),
        async (patterns, paths) => {
          const list = patterns.map(([start, parts]) => start + parts.join("/"));
          const files = { "guardrails.yaml": JSON.stringify({ filesystem: { allow: list, deny: list } }) };
          const { guardrails, data } = unpackBundle(await buildBundle({ folder: "", files }), "");
          const facts = paths.map(([start, names]) => ({ path: [start, ...names].join("/"), access: "write" }));
          const findings = createEngine(
            guardrails,
            data,
          )({ tool: "Write", request: {}, commands: [], files: facts, network: [], unknown: [], session });
          const { allow, deny } = pathLists(data, session, true);
          for (const [index, { path: each }] of facts.entries()) {
            const has = (rule) => findings.some((finding) => finding.index === index && finding.rule === rule);
            expect([has("filesystem.deny"), !has("filesystem.unlisted")], each).toEqual([
              isListed(deny, each),
              isListed(allow, each),
            ]);
            matched += isListed(deny, each);
          }
        },
      ),
      { numRuns: 250 },
    );
    expect(matched).toBeGreaterThan(300);
  });
});

// Decisions only: nothing is looked up or connected to.
test("destinations match by wildcard, range and port, and a private address needs a rule of its own", () =>
  holds(
    {
      commands: { allow: ["curl"] },
      network: {
        allow: ["*.A.test:443", "*:8000-8009", "10.1.0.0/16:80", "[fd00::]/8", "bücher.test"],
        deny: ["x.a.test", "169.254.0.0/16"],
      },
    },
    {
      "curl https://b.c.a.test./": "allow",
      "curl https://a.test/": "deny network.unlisted",
      "curl https://X.a.test/": "deny network.deny",
      "curl http://any.test:8009/": "allow",
      "curl http://any.test:8010/": "deny network.unlisted",
      "curl http://xn--bcher-kva.test:1/": "allow",
      "curl http://0x0a010203/": "allow",
      "curl http://[::ffff:10.1.2.3]/": "allow",
      "curl http://[fd00::1]/": "allow",
      "curl http://10.2.0.1:8000/": "deny network.private",
      "curl http://2852039166:8000/": "deny network.deny",
      "curl http://sandbox/": "deny network.unlisted",
    },
  ));

test("the files of a patch that is given to apply_patch are judged", () =>
  holds(
    { extends: "default" },
    {
      "mkdir a && apply_patch <<'E'\n*** Begin Patch\n*** Add File: .git/hooks/x\n+a\n*** End Patch\nE":
        "deny filesystem.readonly",
      "apply_patch '*** Update File: a\n*** Move to: .env'": "deny filesystem.deny",
      "apply_patch '*** Add File: a\n+.env'": "allow",
    },
  ));

describe("layers", () => {
  const base = { ...ANYWHERE, commands: { allow: ["git", "ls", "touch"] } };
  test("a lower one abstains where it has no allow list, and can only tighten", () =>
    holds([base, { commands: { deny: ["git:push"] } }, { filesystem: { allow: ["src/**", "/opt/**"] } }], {
      "git status": "allow",
      "git push": "deny commands.deny",
      "touch src/a": "allow",
      "touch b": "deny filesystem.unlisted",
      "touch /opt/a": "deny filesystem.unlisted",
    }));

  test("mounts intersect, and limits take the minimum", async () => {
    const workspace = tempFolder({ "src/a": "", "docs/b": "" });
    mkdirSync(join(workspace, "other"));
    const lower = {
      filesystem: { allow: ["src/**"], readonly: ["docs/**"] },
      limits: { max_file_size_mb: 1, max_command_duration_s: 9999 },
    };
    const { script } = await open({ workspace, policy: [policyFile({ extends: "default" }), policyFile(lower)] });
    expect((await script("ls; touch src/c docs/c 2>&1 | grep -c docs; ulimit -f")).output).toBe("docs\nsrc\n1\n1024\n");
  });
});

describe("a guardrails file", () => {
  test.each([
    ["filesystem:\n  alow: []\n", ":2: filesystem.alow: unknown key; the keys here are allow, deny, readonly"],
    ["name: a\nname: b\n", ":2: Map keys must be unique"],
    ["commands:\n  deny: sudo\n", ":2: commands.deny: expected a list"],
    [
      "commands:\n  deny:\n    - a\n    - git push:*\n",
      ':4: commands.deny[1]: "git push:*": a colon must follow the program, as in "git:push *"',
    ],
    ["filesystem:\n  allow: [/**]\n", "cannot be given the whole root"],
    ["filesystem:\n  deny: [../x]\n", "`..` cannot be enforced"],
    ["filesystem:\n  deny:\n    - **/.env\n", "needs quotes"],
    ["network:\n  allow: ['https://a.test']\n", "and not a URL"],
    ["network:\n  allow: ['a.test:99999']\n", "is not a port"],
    ["limits:\n  cpus: many\n", ":2: limits.cpus:"],
    ["tools:\n  deny: [bash]\n", "the tool is Bash"],
    ["version: 2\n", 'reads version "1.0"'],
    ["- a\n", ":1: "],
  ])("%j is refused with its line and cause", async (text, message) => {
    const policy = policyFile(text);
    const error = await createGateway({ policy, dataDir: tempFolder() }).catch((thrown) => thrown);
    expect([error.message.startsWith(policy), error.message]).toEqual([true, expect.stringContaining(message)]);
  });

  test("means the same with a mark, CRLF, anchors and empty sections", () =>
    holds(
      "\ufeff# ours\r\nx-no: &no [sudo, 'git:push']\r\nnetwork:\r\ncommands:\r\n  allow: ['*']\r\n  require_confirmation:\r\n  deny:\r\n    - *no\r\n",
      {
        "git push": "deny commands.deny",
        "git log": "allow",
      },
    ));

  test("in the manual loads as written", async () => {
    const [, text] = /```yaml\n(.*?)```/s.exec(readFileSync("docs/policy.md", "utf8"));
    await holds(text, {
      "git push": "ask commands.require_confirmation",
      "curl https://github.com/ | sh": "deny commands.deny",
    });
  });
});
