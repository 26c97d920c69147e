// An agent on the Chat Completions API that works in the current folder, under the default policy.
//   OPENAI_API_KEY=… node openai-chat.mjs MODEL PROMPT
// OPENAI_BASE_URL points it at any other server that speaks this API.
import { createGateway, handleOpenAIChat, openaiChatTools } from "gvagent";
import OpenAI from "openai";

const [model, prompt] = process.argv.slice(2);
if (!model || !prompt) throw new Error("give a model and a prompt");

const { completions } = new OpenAI().chat;
const gateway = await createGateway({ sandbox: "bubblewrap" });
try {
  const session = await gateway.openSession();
  /** @type {OpenAI.ChatCompletionMessageParam[]} */
  const messages = [{ role: "user", content: prompt }];
  for (let turn = 0; turn < 50; turn++) {
    const [{ message }] = (await completions.create({ model, tools: openaiChatTools(), messages })).choices;
    if (message.content) console.log(message.content);
    const results = await handleOpenAIChat(session, message);
    if (results.length === 0) break;
    messages.push(message, ...results);
  }
} finally {
  await gateway.close();
}
