// A scripted model behind the three vendors' streaming APIs. It makes one call of the script a turn, then says DONE.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const DONE = "DONE";

const anthropic = {
  tools: ({ tools = [] }) => tools.map(({ name }) => name),
  results: ({ messages = [] }) =>
    messages
      .flatMap(({ content }) => content)
      .flatMap((block) => (block.type === "tool_result" ? [block.content] : [])),
  events(call, id, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: DONE },
        ];
    return [
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const toolNames = (tool) =>
  tool.tools ? tool.tools.flatMap(toolNames).map((name) => `${tool.name}.${name}`) : [tool.name ?? tool.type];

const openai = {
  tools: ({ tools = [], input = [] }) =>
    [...tools, ...input.flatMap((item) => (item.type === "additional_tools" ? item.tools : []))].flatMap(toolNames),
  results: ({ input = [] }) => input.filter(({ type }) => type?.endsWith("_call_output")).map(({ output }) => output),
  events(call, id) {
    const { name, namespace, input } = call ?? {};
    const how =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    const item = call
      ? { ...how, name, namespace, call_id: `call_${id}` }
      : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text: DONE }] };
    const response = { id: `resp_${id}` };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },
};

const google = {
  tools: ({ tools = [] }) =>
    tools.flatMap((each) => each.functionDeclarations?.map(({ name }) => name) ?? Object.keys(each)),
  results: ({ contents = [] }) =>
    contents.flatMap(({ parts }) => parts).flatMap(({ functionResponse }) => functionResponse?.response ?? []),
  events(call) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: DONE };
    const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
  },
};

const APIS = [
  [/^\/v1\/messages(?:\?|$)/, anthropic],
  [/^\/v1\/responses$/, openai],
  [/:streamGenerateContent/, google],
];

/**
 * `script` lists calls as `{ name, input }`; for Codex, a string as input is a free-form call, and `namespace` names
 * an MCP server. `seen` has the names of the tools that were offered, and the result of each call as JSON text.
 */
export async function startModelServer(script, port) {
  const seen = { tools: [], results: [] };
  let count = 0;
  const server = createServer(async (request, response) => {
    const sent = await text(request);
    const api = APIS.find(([path]) => path.test(request.url))?.[1];
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const body = JSON.parse(sent);
    const [tools, results] = [api.tools(body), api.results(body)];
    seen.tools = [...new Set([...seen.tools, ...tools])];
    if (results.length > seen.results.length) seen.results = results.map((result) => JSON.stringify(result));
    response.writeHead(200, { "content-type": "text/event-stream" });
    // A request that offers no tools is the client's own, for a title or a summary.
    for (const event of api.events(tools.length > 0 && script[results.length], count++, body))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return seen;
}
