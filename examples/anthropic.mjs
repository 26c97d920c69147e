// An agent on Anthropic's Messages API that works in the current folder, under the default policy.
//   ANTHROPIC_API_KEY=… node anthropic.mjs MODEL PROMPT
import Anthropic from "@anthropic-ai/sdk";
import { anthropicTools, createGateway, handleAnthropic } from "gvagent";

const [model, prompt] = process.argv.slice(2);
if (!model || !prompt) throw new Error("give a model and a prompt");

const client = new Anthropic();
const gateway = await createGateway({ sandbox: "bubblewrap" });
try {
  const session = await gateway.openSession();
  /** @type {Anthropic.MessageParam[]} */
  const messages = [{ role: "user", content: prompt }];
  for (let turn = 0; turn < 50; turn++) {
    const message = await client.messages.create({ model, max_tokens: 8192, tools: anthropicTools(), messages });
    for (const block of message.content) if (block.type === "text") console.log(block.text);
    const results = await handleAnthropic(session, message);
    if (results.length === 0) break;
    messages.push({ role: "assistant", content: message.content }, { role: "user", content: results });
  }
} finally {
  await gateway.close();
}
