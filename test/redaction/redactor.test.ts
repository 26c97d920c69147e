import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createRedactor } from "../../src/redaction/redactor.js";
import { AWS_ID, AWS_SECRET, armour, GITHUB, keyBlock, LABELLED, noise, ORDINARY, realKey, TOKENS } from "./samples.js";

const { text, value } = createRedactor([]);

describe("formats", () => {
  test.each(TOKENS)("a %s is hidden and its neighbours stay", (type, secret) => {
    for (const [before, after] of [
      ["", ""],
      ["/srv/", "/.env"],
      ["backup-", ".pem"],
      ["https://", ".example.com/"],
      ["KEY=", "&&rm x"],
      ['"a\\n', '\\n"'],
      ["?q=a%20", "#top"],
      ["\x1b[01;31m\x1b[K", "\x1b[m"],
    ]) {
      expect(text(before + secret + after)).toBe(`${before}[REDACTED:${type}]${after}`);
    }
  });

  test.each(LABELLED)("a %s after %j is hidden", (type, before, secret, after) => {
    expect(text(before + secret + after)).toBe(`${before}[REDACTED:${type}]${after}`);
  });

  test.each(["/secrets/key", "/.env", ".pem", "/"])("a bearer token does not take in %s", (rest) => {
    expect(text(`Authorization: Bearer ${noise(30)}${rest}`)).toBe(
      `Authorization: Bearer [REDACTED:auth-header]${rest}`,
    );
  });

  test("a URL's user and password are each hidden", () => {
    expect(text(`s3://${AWS_ID}:${noise(20)}@bucket`)).toBe(
      "s3://[REDACTED:aws-key-id]:[REDACTED:url-password]@bucket",
    );
  });

  test.each(ORDINARY)("ordinary text stays: %s", (line) => {
    expect(text(line)).toBe(line);
  });
});

describe("private keys", () => {
  const hidden = (kind) => `${armour("BEGIN", kind)}\n[REDACTED:private-key]\n${armour("END", kind)}`;

  test.each([
    ["", realKey("ed25519", {}, { type: "pkcs8" })],
    ["RSA ", realKey("rsa", { modulusLength: 2048 }, { type: "pkcs1" })],
    ["EC ", realKey("ec", { namedCurve: "P-256" }, { type: "sec1" })],
    ["OPENSSH ", keyBlock("OPENSSH ")],
  ])("the body of a %sPRIVATE KEY is hidden", (kind, pem) => {
    expect(text(pem.trim())).toBe(hidden(kind));
  });

  test.each([
    ["JSON", (pem) => JSON.stringify({ key: pem })],
    ["JSON in JSON", (pem) => JSON.stringify(JSON.stringify(pem))],
    ["JSON with escaped slashes", (pem) => JSON.stringify(pem).replaceAll("/", "\\/")],
    ["CRLF", (pem) => pem.replaceAll("\n", "\r\n")],
    ["one line", (pem) => pem.replaceAll("\n", " ")],
    ["YAML", (pem) => pem.replace(/^/gm, "    ")],
    ["a diff", (pem) => pem.replace(/^/gm, "-")],
    ["joined strings", (pem) => pem.replace(/^.*$/gm, '  "$&\\n" +')],
    ["numbered lines", (pem) => pem.replace(/^/gm, "    12\t")],
    ["grep's matches", (pem) => pem.replace(/^/gm, "src/key.pem:12:")],
    ["grep's context", (pem) => pem.replace(/^/gm, "/home/dev/Projects/shop/services/payments/config/tls/key.pem-12-")],
    ["a log", (pem) => pem.replace(/^/gm, "web-1  | 2027-01-01T00:00:00Z ")],
    ["a coloured diff", (pem) => pem.replace(/^.*$/gm, "\x1b[32m+$&\x1b[m")],
    ["comments", (pem) => pem.replace(/^/gm, "// ")],
    ["a quoted message", (pem) => pem.replace(/^/gm, "> ")],
  ])("a key is hidden in %s", (_, wrap) => {
    expect(text(wrap(keyBlock("", 270)))).toBe(wrap(hidden("")));
  });

  test("an encrypted key keeps its armour fields", () => {
    const pem = realKey("ec", { namedCurve: "P-256" }, { type: "sec1", cipher: "aes-128-cbc", passphrase: "pass" });
    expect(text(pem)).toBe(`${pem.split("\n\n")[0]}\n\n[REDACTED:private-key]\n${armour("END", "EC ")}\n`);
  });

  test("a key with no footer is hidden, and the text after it stays", () => {
    const head = keyBlock().split("\n").slice(0, 3).join("\n");
    expect(text(`${head}\nreboot now`)).toBe(`${armour("BEGIN")}\n[REDACTED:private-key]\nreboot now`);
  });
});

describe("known values", () => {
  const password = 'c0rrect/"hörse"@staple';
  const redactor = createRedactor([
    { name: "DB_PASSWORD", value: password },
    { name: "LONGER", value: `${password}-2` },
    { name: "~/.netrc", value: "tr0ub4dor&3" },
  ]);

  test.each([password, encodeURIComponent(password), JSON.stringify(password).slice(1, -1)])("%s is hidden", (each) => {
    expect(redactor.text(`a${each}z`)).toBe("a[REDACTED:DB_PASSWORD]z");
  });

  test.each(["", "a", "me", "ada:"])("base64 of %j and a value is hidden", (before) => {
    const encoded = Buffer.from(`${before}${password}\n`).toString("base64");
    expect(redactor.text(encoded)).toMatch(/^.{0,6}\[REDACTED:DB_PASSWORD\].{0,5}$/);
  });

  test("the longest value wins, and a name brings no slash into its placeholder", () => {
    expect(redactor.text(`${password}-2 tr0ub4dor&3`)).toBe("[REDACTED:LONGER] [REDACTED:-.netrc]");
  });

  test("a format cannot leave part of a value showing", () => {
    expect(redactor.text(`Authorization: Bearer ${noise(20)}tr0ub4dor&3`)).not.toContain("&3");
  });

  test("empty values and parts of placeholders are ignored", () => {
    const odd = createRedactor(["", "REDACTED"].map((each) => ({ name: "ODD", value: each })));
    expect(odd.text(odd.text(GITHUB))).toBe("[REDACTED:github-token]");
  });

  test("a value is hidden wherever it stands", () => {
    const secrets = fc.stringMatching(/^[a-c]{4,24}\d$/);
    fc.assert(
      fc.property(secrets, fc.array(fc.stringMatching(/^[a-d ]{0,40}$/), { minLength: 2 }), (secret, parts) => {
        const output = createRedactor([{ name: "S", value: secret }]).text(parts.join(secret));
        expect(output).toBe(parts.join("[REDACTED:S]"));
      }),
    );
  });
});

describe("JSON data", () => {
  test("clean data comes back as the same object", () => {
    fc.assert(fc.property(fc.jsonValue(), (data) => Object.is(value(data), data)));
  });

  test("strings and keys are hidden in a copy that shares what is clean", () => {
    const data = { args: ["-H", GITHUB, 1, null], [AWS_ID]: true, clean: { a: [] } };
    const before = structuredClone(data);
    const result = value(data);
    expect(result).toEqual({
      args: ["-H", "[REDACTED:github-token]", 1, null],
      "[REDACTED:aws-key-id]": true,
      clean: { a: [] },
    });
    expect(result.clean).toBe(data.clean);
    expect(data).toEqual(before);
  });

  test("a key labels its value", () => {
    expect(value({ Authorization: `Bearer ${noise(30)}`, SecretAccessKey: AWS_SECRET })).toEqual({
      Authorization: "Bearer [REDACTED:auth-header]",
      SecretAccessKey: "[REDACTED:aws-secret-key]",
    });
  });

  test("no field is lost, be it __proto__ or one of two keys that are hidden alike", () => {
    const data = JSON.parse(`{"${GITHUB}":1,"${GITHUB}b":2,"__proto__":3}`);
    expect(JSON.stringify(value(data))).toBe(
      '{"[REDACTED:github-token]":1,"[REDACTED:github-token]#2":2,"__proto__":3}',
    );
  });
});
