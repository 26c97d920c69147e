import { stripVTControlCharacters } from "node:util";
import { connectEngine } from "../../sandbox/docker/engine.js";
import { type BuildOptions, buildImage, IMAGE_NAMES, imageTag } from "../../sandbox/docker/images.js";
import { printableLines } from "../terminal-text.js";

function show(text: string): void {
  process.stderr.write(printableLines(stripVTControlCharacters(text).replace(/\r+\n?/g, "\n")));
}

export async function build(names: string[], flags: Omit<BuildOptions, "onOutput">): Promise<void> {
  const unknown = names.find((name) => !IMAGE_NAMES.some((known) => known === name));
  if (unknown !== undefined) throw new Error(`there is no image "${unknown}"; choose from ${IMAGE_NAMES.join(", ")}`);
  const docker = await connectEngine(process.env);
  // The others are made from the base, so it is always brought up to date first.
  for (const name of IMAGE_NAMES.filter((each) => each === "base" || names.length === 0 || names.includes(each))) {
    await buildImage(docker, name, { ...flags, onOutput: show });
    process.stdout.write(`${imageTag(name)}\n`);
  }
}
