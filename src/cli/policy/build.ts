import { writeBundle } from "../../authoring/build/write-bundle.js";

export async function build(path: string, flags: { output: string; sign?: string; json?: boolean }): Promise<void> {
  const built = await writeBundle(path, { output: flags.output, keyFile: flags.sign });
  process.stdout.write(`${flags.json ? JSON.stringify(built) : built.hash}\n`);
}
