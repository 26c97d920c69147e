// Compiles policies/guardrails/*.rego to policies/guardrails.wasm, which is committed so that running needs no opa.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseTarGzip } from "nanotar";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "gvagent-opa-"));
const opa = (...args) => execFileSync(join(root, ".tools/bin/opa"), args, { cwd: join(root, "policies"), env: {} });

try {
  const bundle = join(folder, "bundle.tar.gz");
  opa("check", "--strict", "guardrails");
  opa("build", "-t", "wasm", "-e", "gvagent/guardrails/findings", "-o", bundle, "guardrails");
  const { data } = (await parseTarGzip(readFileSync(bundle))).find(({ name }) => name.endsWith("policy.wasm"));
  writeFileSync(process.argv[2] ?? join(root, "policies/guardrails.wasm"), data);
} finally {
  rmSync(folder, { recursive: true });
}
