// An agent on OpenAI's Responses API that works in the current folder, under the default policy.
//   OPENAI_API_KEY=… node openai-responses.mjs MODEL PROMPT
import { createGateway, handleOpenAIResponses, openaiResponsesTools } from "gvagent";
import OpenAI from "openai";

const [model, prompt] = process.argv.slice(2);
if (!model || !prompt) throw new Error("give a model and a prompt");

const openai = new OpenAI();
const gateway = await createGateway({ sandbox: "bubblewrap" });
try {
  const session = await gateway.openSession();
  /** @type {Pick<OpenAI.Responses.ResponseCreateParams, "input" | "previous_response_id">} */
  let next = { input: prompt };
  for (let turn = 0; turn < 50; turn++) {
    /** @type {OpenAI.Responses.Response} */
    const response = await openai.responses.create({ model, tools: openaiResponsesTools(), ...next });
    if (response.output_text) console.log(response.output_text);
    const results = await handleOpenAIResponses(session, response);
    if (results.length === 0) break;
    next = { input: results, previous_response_id: response.id };
  }
} finally {
  await gateway.close();
}
