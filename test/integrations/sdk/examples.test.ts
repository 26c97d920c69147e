import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createGateway, handleAnthropic, handleOpenAIChat, toolDefinitions } from "../../../dist/index.js";
import { gvagent } from "../../support/cli.js";
import { tempFolder } from "../../support/folders.js";
import { sessionsOf } from "../../support/sessions.js";

const run = promisify(execFile);
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const EXAMPLES = join(ROOT, "examples");

/** Each call, and what the model is told of it. */
const CALLS = [
  ["Write", { file_path: "made.txt", content: "hello" }, /made\.txt/],
  ["Bash", { command: "cat made.txt; exit 4", timeout: null }, /^hello\n\[gvagent: exit code 4\]$/],
  ["Read", { file_path: ".env" }, /^Denied by policy.*\[filesystem\.deny\]/s],
  ["Read", { path: "made.txt" }, /"file_path" is missing/],
  ["Bash", ["ls"], /needs "input", an object/],
  ["Teleport", {}, /\[tools\.unlisted\]/],
];
const calls = CALLS.map(([name, input], i) => ({ id: `call_${i}`, name, input, arguments: JSON.stringify(input) }));

const APIS = {
  "anthropic.mjs": {
    answers: [
      { content: calls.map(({ id, name, input }) => ({ type: "tool_use", id, name, input })), stop_reason: "tool_use" },
      { content: [{ type: "text", text: "Done." }], stop_reason: "end_turn" },
    ],
    tools: ({ tools }) => tools.map(({ name, input_schema }) => [name, input_schema]),
    results: ({ messages }) => messages.at(-1).content.map(({ tool_use_id, content }) => [tool_use_id, content]),
  },
  "openai-responses.mjs": {
    answers: [
      [
        { type: "reasoning" },
        ...calls.map((call) => ({ ...call, type: "function_call", id: "item", call_id: call.id })),
      ],
      [{ type: "message", content: [{ type: "output_text", text: "Done." }] }],
    ].map((output) => ({ id: "response", object: "response", output })),
    tools: ({ tools }) => tools.map(({ name, parameters }) => [name, parameters]),
    results: ({ input }) => input.map(({ call_id, output }) => [call_id, output]),
  },
  "openai-chat.mjs": {
    answers: [
      { tool_calls: calls.map((call) => ({ id: call.id, type: "function", function: call })) },
      { content: "Done." },
    ].map((message) => ({ choices: [{ message: { role: "assistant", ...message } }] })),
    tools: ({ tools }) => tools.map((tool) => [tool.function.name, tool.function.parameters]),
    results: ({ messages }) => messages.slice(2).map(({ tool_call_id, content }) => [tool_call_id, content]),
  },
};

test.each(Object.keys(APIS))("%s runs with the real SDK against a scripted model", async (example) => {
  const { answers, tools, results } = APIS[example];
  const requests = [];
  const model = createServer(async (request, response) => {
    const answer = answers[requests.push(await json(request)) - 1];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void model.close());
  const url = `http://127.0.0.1:${model.address().port}`;
  const cwd = tempFolder({ ".env": "KEY=hidden-value" });
  const env = {
    ...process.env,
    GVAGENT_DATA_DIR: tempFolder(),
    ANTHROPIC_BASE_URL: url,
    OPENAI_BASE_URL: url,
    ANTHROPIC_API_KEY: "made-up",
    OPENAI_API_KEY: "made-up",
  };

  const { stdout } = await run(process.execPath, [join(EXAMPLES, example), "scripted", "Go."], {
    cwd,
    env,
    timeout: 50_000,
  });
  expect(stdout).toBe("Done.\n");
  expect(tools(requests[0])).toEqual(toolDefinitions().map(({ name, inputSchema }) => [name, inputSchema]));
  expect(results(requests[1])).toEqual(CALLS.map(([, , told], i) => [`call_${i}`, expect.stringMatching(told)]));
  expect(readFileSync(join(cwd, "made.txt"), "utf8")).toBe("hello");
  expect(gvagent(["audit", "verify"], { env }).status).toBe(0);
});

test("the examples fit the SDKs' own types", async () => {
  const flags = "--ignoreConfig --noEmit --allowJs --checkJs --strict --skipLibCheck --module nodenext --types node";
  const files = readdirSync(EXAMPLES).map((name) => join(EXAMPLES, name));
  const checked = await run("node_modules/.bin/tsc", [...flags.split(" "), ...files], { cwd: ROOT }).catch(
    (error) => error,
  );
  expect(checked).toEqual({ stdout: "", stderr: "" });
});

test("arguments that are not JSON, or were cut short, go back to the model and nothing runs", async () => {
  const { session, workspace, entries } = await sessionsOf(createGateway)();
  const broken = { id: "a", function: { name: "Bash", arguments: '{"command": "touch x' } };
  expect(await handleOpenAIChat(session, { tool_calls: [broken] })).toEqual([
    { role: "tool", tool_call_id: "a", content: expect.stringContaining("not valid JSON") },
  ]);
  const content = ["whole", "half"].map((id) => ({
    type: "tool_use",
    id,
    name: "Bash",
    input: { command: `touch ${id}` },
  }));
  expect(await handleAnthropic(session, { content, stop_reason: "max_tokens" })).toEqual([
    { type: "tool_result", tool_use_id: "whole", content: "[gvagent: no output]", is_error: false },
    { type: "tool_result", tool_use_id: "half", content: expect.stringContaining("cut short"), is_error: true },
  ]);
  expect(readdirSync(workspace)).toEqual(["whole"]);
  expect(entries().filter(({ action }) => action === "tool.rejected")).toHaveLength(2);
});
