import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor } from "../../src/redaction/redactor.js";
import { armour, GITHUB, keyBlock, LABELLED, noise, ORDINARY, TOKENS } from "./samples.js";

const KNOWN = ["tr0ub4dor&3", "tr0ub4dor&3-and-more", "pässwörd-日本語"];
const redactor = createRedactor(KNOWN.map((value, index) => ({ name: `KNOWN_${index}`, value })));

function streamed(bytes, sizes) {
  const stream = redactor.stream();
  const output = [];
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const size = sizes[turn % sizes.length];
    output.push(stream.push(bytes.subarray(at, at + size)));
    at += size;
  }
  return Buffer.concat([...output, stream.end()]);
}

const SAMPLES = [
  ...TOKENS.map(([, secret]) => secret),
  ...LABELLED.map(([, ...parts]) => parts.join("")),
  ...KNOWN,
  ...ORDINARY,
  keyBlock(),
  keyBlock().replace(/^/gm, "src/key.pem:12:"),
  keyBlock().replace(/^.*$/gm, "\x1b[32m+$&\x1b[m"),
  JSON.stringify(keyBlock("RSA ")).replaceAll("/", "\\/"),
  keyBlock("EC ").replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n"),
  `https://${GITHUB}:${noise(9)}@host`,
];
const GLUE = [" ", "\n", "\\n", "\\", ":", "@", "://", "/", ".", "-", "=", '"', "a", "7", "\x1b[0m", "%20"];
const LABELS = [...LABELLED.map(([, before]) => before), `${armour("BEGIN")}\n`, "\nComment: "];

const sample = fc.constantFrom(...SAMPLES);
const cutSample = fc.tuple(sample, fc.nat()).map(([each, at]) => each.slice(0, at % each.length).toWellFormed());
const mixture = fc
  .array(fc.oneof(sample, cutSample, fc.constantFrom(...GLUE), fc.constantFrom(...LABELS)), { maxLength: 8 })
  .map((parts) => parts.join(""));
const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 200 })), { minLength: 1 });
const numRuns = 2000;

test("a stream gives what text gives, however it is split", () => {
  fc.assert(
    fc.property(mixture, sizes, (input, split) => {
      expect(streamed(Buffer.from(input), split).toString()).toBe(redactor.text(input));
    }),
    { numRuns },
  );
});

test("every sample survives arriving byte by byte", () => {
  for (const input of SAMPLES) expect(streamed(Buffer.from(input), [1]).toString()).toBe(redactor.text(input));
});

test("redacting twice changes nothing more", () => {
  fc.assert(
    fc.property(mixture, (input) => {
      const once = redactor.text(input);
      expect(redactor.text(once)).toBe(once);
    }),
    { numRuns },
  );
});

test("binary data around a secret passes unchanged", () => {
  const binary = fc.uint8Array({ maxLength: 500, size: "max" });
  fc.assert(
    fc.property(binary, binary, sizes, (before, after, split) => {
      const around = (middle) => Buffer.concat([before, Buffer.from(`\0${middle}\0`), after]);
      expect(streamed(around(GITHUB), split)).toEqual(around("[REDACTED:github-token]"));
    }),
  );
});

test.each([
  ["Password: ", ""],
  ["Continue? [y/N] ", ""],
  ["\r[####------", ""],
  ["Compiling 12 files", ""],
  ["Authorization: Bearer ", ""],
  ["Open http://example.com", ""],
  [`${armour("BEGIN")}\n`, ""],
  ["key ", "sk-an"],
  ["key ", GITHUB],
  ["postgres://app:", "s3cr"],
  ["the word ", "tr0ub"],
])("%j goes out at once and %j waits", (shown, held) => {
  const stream = redactor.stream();
  expect(stream.push(Buffer.from(shown + held)).toString()).toBe(shown);
});

test.each([
  ["ghp_", "a"],
  ["", "eyJ-"],
  ["", "glpat-"],
  ["://", "a"],
  ["://a:", "b@"],
  ["Authorization: Bearer ", "a1"],
  [armour("BEGIN"), "\n"],
  [armour("BEGIN"), `\n${noise(64)}`],
])("%j and endless %j is not held without limit", (start, filler) => {
  const stream = redactor.stream();
  const chunk = Buffer.from(filler.repeat(8192 / filler.length));
  stream.push(Buffer.from(start));
  let released = 0;
  for (let count = 0; count < 12; count++) released += stream.push(chunk).length;
  expect(released).toBeGreaterThan(0);
  expect(stream.end().length).toBeLessThan(8192);
});

function typed(input) {
  const stream = redactor.stream();
  const echoes = Array.from(input, (key) => `${stream.push(Buffer.from(key))}${stream.pause()}`);
  return { echoes, all: echoes.join("") + stream.end() };
}

test("with pauses, each typed key is echoed at once", () => {
  const line = "git diff; npm run help; pwd";
  expect(typed(line).echoes).toEqual([...line]);
});

test("pauses let out three characters of a secret and no more", () => {
  expect(typed(`${GITHUB} tr0ub4dor&3 `).all).toBe("ghp[REDACTED:github-token] tr0[REDACTED:KNOWN_0] ");
});
