// Compiles policies/guardrails/*.rego to policies/guardrails.wasm, which is committed so that running needs no opa.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseTarGzip } from "nanotar";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "gvagent-opa-"));
const opa = (...args) => execFileSync(join(root, ".tools/bin/opa"), args, { cwd: folder, env: {} });

try {
  const bundle = join(folder, "bundle.tar.gz");
  const source = join(root, "policies/guardrails");
  const texts = readdirSync(source)
    .sort()
    .map((name) => readFileSync(join(source, name), "utf8"));
  opa("check", "--strict", source);
  // opa orders a rule that several files add to by chance, so only one file gives the same bytes every time.
  writeFileSync(
    join(folder, "all.rego"),
    texts.map((text, i) => (i === 0 ? text : text.replace(/^package .*/m, ""))).join(""),
  );
  opa("build", "-t", "wasm", "-e", "gvagent/guardrails/findings", "-o", bundle, "all.rego");
  const { data } = (await parseTarGzip(readFileSync(bundle))).find(({ name }) => name.endsWith("policy.wasm"));
  writeFileSync(process.argv[2] ?? join(root, "policies/guardrails.wasm"), data);
} finally {
  rmSync(folder, { recursive: true });
}
