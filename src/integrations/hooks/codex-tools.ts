import { hunksOf } from "../../analysis/programs/quirks/apply-patch.js";
import { allAs, bash, edit, type Part, read, type ToolMap, textIn, write } from "./parts.js";

function patchParts(patch: string): Part[] {
  return hunksOf(patch).map(({ path, lines, isNew, goes }) => {
    const side = (sign: string): string =>
      lines.flatMap((line) => (line.startsWith(sign) ? `${line.slice(1)}\n` : [])).join("");
    if (isNew) return write(path, side("+"));
    return { ...edit(path, side("-") || "\n", side("+")), also: goes ? [{ path, access: "delete" }] : [] };
  });
}

const AGENTS = "spawn_agent followup_task send_message send_input resume_agent wait_agent interrupt_agent close_agent";

/** Codex puts a tool's namespace before its name, with nothing between them. */
const within = (namespace: string, names: string): string => `${names} ${names.replace(/\w+/g, `${namespace}$&`)}`;

export const CODEX_TOOLS: ToolMap = {
  ...allAs("Agent", within("collaboration", AGENTS)),
  ...allAs("ListAgents", within("collaboration", "list_agents list_agent_models")),
  ...allAs("TodoWrite", `update_plan ${within("goals", "create_goal get_goal update_goal")}`),
  ...allAs("AskUserQuestion", within("message_user", "request_user_input request_user_input_async")),
  ...allAs("SendUserMessage", within("message_user", "send_message_to_user_async")),
  ...allAs("Clock", within("clock", "sleep curr_time")),
  ...allAs("TaskOutput", "wait"),
  ...allAs("ToolSearch", "tool_search"),
  ...allAs("WebSearch", "web_search webrun"),
  ...allAs("ListMcpResourcesTool", "list_mcp_resources list_mcp_resource_templates"),
  ...allAs("ReadMcpResourceTool", "read_mcp_resource"),
  Bash: bash,
  apply_patch: (input) => patchParts(textIn(input, "command")),
  view_image: ({ path }) => read(path),
};
