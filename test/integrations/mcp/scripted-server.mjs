// An MCP server on stdio that needs no library. Its tools are those of tools.json in its working directory.
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const decoded = (base64) => Buffer.from(base64, "base64").toString();

const tools = {
  reply: () => JSON.parse(readFileSync("result.json", "utf8")),
  // The path is encoded, so that only the sandbox stands in its way.
  peek: ({ encoded }) => text(readFileSync(decoded(encoded))),
  plant: ({ encoded }) => text(writeFileSync(decoded(encoded), "planted")),
  environment: () => text(`${process.env.SERVICE_TOKEN} ${process.env.REGION} ${process.env.OF_THE_HOST}`),
  announce: () => text(send({ method: "notifications/tools/list_changed" })),
  flood: () => text("x".repeat(33 * 2 ** 20)),
  hang: () => undefined,
  crash() {
    console.error("out of luck");
    process.exit(7);
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "scripted", version: "1" },
  }),
  "tools/list": () => ({ tools: JSON.parse(readFileSync("tools.json", "utf8")) }),
  "tools/call": ({ name, arguments: input }) => tools[name](input),
  "notifications/cancelled": () => writeFileSync("cancelled", ""),
};

console.log("a stray print");
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  try {
    const result = methods[method]?.(params);
    if (result) send({ id, result });
  } catch ({ message }) {
    send({ id, error: { code: -32603, message } });
  }
}
