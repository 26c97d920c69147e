import { execFileSync } from "node:child_process";
import { generateKeyPairSync, hash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gvagent } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";

const EXAMPLE = new URL("../../policies/examples/no-force-push/", import.meta.url);
const example = (change = (text) => text, folder = "policy") =>
  Object.fromEntries(
    readdirSync(EXAMPLE).map((name) => [`${folder}/${name}`, change(readFileSync(new URL(name, EXAMPLE), "utf8"))]),
  );
const PLAIN = { "policy/guardrails.yaml": "extends: default" };

function withKeys() {
  const cwd = tempFolder(PLAIN);
  const manual = readFileSync(new URL("../../docs/authoring.md", import.meta.url), "utf8");
  execFileSync("sh", ["-ec", manual.match(/^openssl .*/gm).join("\n")], { cwd });
  return cwd;
}

test("the same files give the same bytes in any folder, with CRLF and a byte order mark, and without their tests", () => {
  const [first, second] = [
    tempFolder(example()),
    tempFolder(example((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`, "a b/c")),
  ];
  writeFileSync(join(second, "a b/c/more.test.yaml"), "cases: []");
  const one = gvagent(["policy", "build", "policy", "-o", "out/a.bundle"], { cwd: first });
  const two = gvagent(["policy", "build", "-o", join(second, "b.bundle")], {
    cwd: join(second, "a b/c"),
    env: { TZ: "Asia/Tokyo" },
  });
  const bytes = readFileSync(join(first, "out/a.bundle"));
  expect(one).toEqual({ status: 0, stdout: `${hash("sha256", bytes)}\n`, stderr: "" });
  expect(two).toEqual(one);
  expect(bytes.equals(readFileSync(join(second, "b.bundle")))).toBe(true);

  const args = ["check", "--policy", "out/a.bundle", "--json", "-c", "git push -f origin main"];
  const { stdout } = gvagent(args, { cwd: first, env: { GVAGENT_OPA: "/none" } });
  expect(JSON.parse(stdout)).toMatchObject({ effect: "deny", policy: one.stdout.trim() });
});

test("a gateway with the manual's key takes a signed bundle, and nothing else", () => {
  const cwd = withKeys();
  const build = (...args) => gvagent(["policy", "build", ...args], { cwd });
  const check = (policy) => gvagent(["check", "--policy", policy, "--policy-key", "signing.pub", "-c", "ls"], { cwd });
  const signed = JSON.parse(build("policy", "-o", "a.bundle", "--sign", "signing.pem", "--json").stdout);
  expect(signed).toEqual({
    hash: build("policy", "-o", "b.bundle").stdout.trim(),
    bundle: "a.bundle",
    signature: "a.bundle.sig",
  });
  expect([check("a.bundle").status, check("b.bundle").status, check("policy").status]).toEqual([0, 2, 2]);
  const verify = "pkeyutl -verify -pubin -inkey signing.pub -rawin -in a.bundle -sigfile a.bundle.sig";
  expect(execFileSync("openssl", verify.split(" "), { cwd, encoding: "utf8" })).toContain("Verified Successfully");

  build("b.bundle", "-o", "b.bundle", "--sign", "signing.pem");
  expect(check("b.bundle").status).toBe(0);
  writeFileSync(join(cwd, "policy/guardrails.yaml"), 'commands: { allow: ["*"] }');
  build("policy", "-o", "a.bundle");
  expect(check("a.bundle").stderr).toContain("there is no a.bundle.sig");
});

test("a fault is named, and no file is written or lost", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const cwd = tempFolder({
    ...PLAIN,
    "ec.pem": privateKey.export({ type: "pkcs8", format: "pem" }),
    "bad/rules.rego": 'package gvagent.rules\n\ndeny contains {"rule": "a", "message": "b"} if input.comands\n',
  });
  const faults = [
    [["bad", "-o", "a.bundle"], "bad/rules.rego:3: "],
    [["policy", "-o", "a.bundle", "--sign", "ec.pem"], "ec.pem: not an unencrypted Ed25519 private key"],
    [["policy", "-o", "policy/guardrails.yaml"], "it exists and is not a policy bundle"],
    [["policy", "-o", "policy"], "it exists and is not a policy bundle"],
  ];
  for (const [args, message] of faults)
    expect(gvagent(["policy", "build", ...args], { cwd })).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  expect(readdirSync(cwd)).toEqual(["bad", "ec.pem", "policy"]);
  expect(readFileSync(join(cwd, "policy/guardrails.yaml"), "utf8")).toBe("extends: default");
});
