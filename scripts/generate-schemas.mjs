// Writes the JSON Schemas of the YAML files into policies/schemas, from the zod schemas that read those files.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const { outputFiles } = await build({
  entryPoints: [join(root, "src/authoring/build/json-schemas.ts")],
  bundle: true,
  platform: "node",
  format: "esm",
  write: false,
  banner: {
    js: `import { createRequire as from } from "node:module"; const require = from(${JSON.stringify(import.meta.url)});`,
  },
});
const { jsonSchemas } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

for (const [name, schema] of Object.entries(jsonSchemas()))
  writeFileSync(join(root, "policies/schemas", name), JSON.stringify(schema, null, 2));
execFileSync(join(root, "node_modules/.bin/biome"), ["format", "--write", "policies/schemas"], { cwd: root });
