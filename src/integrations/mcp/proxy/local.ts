import { PassThrough } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { quote } from "shell-quote";
import * as z from "zod/mini";
import { analyzeCommand } from "../../../analysis/analyze.js";
import type { Session } from "../../../gateway/session.js";
import type { Workbench } from "../../../sandbox/sandbox.js";
import { SUCCESS, type Tool } from "../../../tools/tool.js";
import { lineTransport } from "../lines.js";
import type { LocalServer } from "./configuration.js";

const KEPT_BYTES = 64 * 1024;
const NOT_FOUND = 127;
const OUT_OF_SIGHT =
  " (the sandbox has only what the policy grants: add the folder that it is installed in to filesystem.readonly)";
const SHOWN_CHARACTERS = 1000;

/** The way to a server. */
export interface Channel {
  transport: Transport;
  /** Why it closed, once it has. */
  cause?: string;
  /** Tells the server that the session is over. */
  leave?(): Promise<void>;
}

function runIn(bench: Workbench, { argv, env, cwd }: LocalServer, redact: (text: string) => string): Channel {
  const [toServer, fromServer, stop] = [new PassThrough(), new PassThrough(), new AbortController()];
  // What is not a message is a stray print, unless it has the id of a request that waits for it.
  const transport = lineTransport(fromServer, toServer, ({ id, ...fault }) => {
    if (id !== null) transport.onmessage?.({ id, ...fault });
  });
  const channel: Channel = { transport };
  let lastWords = Buffer.alloc(0);
  transport.onclose = () => stop.abort();

  function onOutput(chunk: Buffer, stream: 1 | 2): undefined {
    if (stream === 2) lastWords = Buffer.concat([lastWords, chunk]).subarray(-KEPT_BYTES);
    else if (!stop.signal.aborted) fromServer.write(chunk);
  }

  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${quote([value])}; `);
  void bench
    .run({ command: `${exports.join("")}exec -- ${quote(argv)}`, cwd, stdin: toServer, signal: stop.signal, onOutput })
    .then(
      ({ code, limit }) =>
        `it ended with exit code ${code}${limit ? ` at its ${limit} limit` : ""}${code === NOT_FOUND ? OUT_OF_SIGHT : ""}`,
      (error: Error) => error.message,
    )
    .then((ending) => {
      const words = redact(lastWords.toString()).trim().slice(-SHOWN_CHARACTERS);
      channel.cause = words ? `${ending}, after printing:\n${words}` : ending;
      return transport.close();
    });
  return channel;
}

/**
 * Starts a server in a sandbox of its own, for as long as the session lasts. The start is a call like any other,
 * decided as the command that it is. The values of `env` are no part of what is recorded.
 */
export async function startLocal(session: Session, server: LocalServer): Promise<Channel> {
  const { name, argv, env, cwd } = server;
  const input = { command: quote(argv), env: Object.keys(env) };
  let channel: Channel | undefined;
  const definition: Tool = {
    name: `mcp__${name}`,
    description: "Starts the server.",
    schema: z.looseObject({}),
    apart: name,
    analyze: (_, where) => analyzeCommand(input.command, { ...where, cwd }),
    recast: () => ({ tool: "Bash", request: input, mcp: { server: name, tool: "" } }),
    async run(_, { sandbox, redact }) {
      channel = await sandbox(async (bench) => runIn(bench, server, redact));
      return SUCCESS;
    },
  };
  const { output } = await session.call({ tool: definition.name, input: session.redact(input) }, { definition });
  if (!channel) throw new Error(output);
  return channel;
}
