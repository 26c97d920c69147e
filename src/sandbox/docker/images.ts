import { createRequire } from "node:module";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import type Docker from "dockerode";

export const IMAGE_NAMES = ["base", "node", "python"] as const;
export type ImageName = (typeof IMAGE_NAMES)[number];

export function imageTag(name: ImageName): string {
  return `gvagent/${name}`;
}

export interface BuildOptions {
  /** What the base image is made from. The others are made from the base image. */
  baseImage?: string;
  /** The engine's network for the build's steps. */
  network?: string;
  /** By default the engine reuses only steps that it ran itself. */
  cacheFrom?: string[];
  onOutput(text: string): void;
}

interface BuildEvent {
  stream?: string;
  status?: string;
  progress?: string;
  error?: string;
}

/** Builds and tags one of sandbox-images/. The tag moves only when the build succeeds. */
export async function buildImage(docker: Docker, name: ImageName, options: BuildOptions): Promise<void> {
  const context = dirname(createRequire(import.meta.url).resolve(`#sandbox-images/${name}/Dockerfile`));
  const from = name === "base" ? options.baseImage : imageTag("base");
  try {
    const events = await docker.buildImage(
      { context, src: ["Dockerfile"] },
      {
        t: imageTag(name),
        buildargs: from === undefined ? {} : { BASE_IMAGE: from },
        networkmode: options.network ?? "default",
        cachefrom: JSON.stringify(options.cacheFrom ?? []),
        forcerm: true,
      },
    );
    let tagged = false;
    for await (const line of createInterface({ input: events })) {
      const { stream, status, progress, error }: BuildEvent = JSON.parse(line);
      if (error) throw new Error(error);
      if (stream) options.onOutput(stream);
      if (status && !progress) options.onOutput(`${status}\n`);
      tagged ||= stream?.startsWith("Successfully tagged") ?? false;
    }
    if (!tagged) throw new Error("the engine stopped before the build ended");
  } catch (error) {
    throw new Error(`cannot build ${imageTag(name)}: ${(error as Error).message}`, { cause: error });
  }
}
