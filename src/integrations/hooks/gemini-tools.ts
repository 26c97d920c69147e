import * as z from "zod/mini";
import { allAs, bash, edit, glob, grep, optionalTextIn, read, type ToolMap, webFetch, write } from "./parts.js";

const TRACKER = "create_task update_task get_task list_tasks add_dependency visualize".replace(/\w+/g, "tracker_$&");

export const GEMINI_TOOLS: ToolMap = {
  ...allAs("Agent", "invoke_agent complete_task codebase_investigator cli_help"),
  ...allAs("TodoWrite", `write_todos update_topic ${TRACKER}`),
  ...allAs("Skill", "activate_skill get_internal_docs"),
  ...allAs("TaskOutput", "list_background_processes read_background_output"),
  ask_user: "AskUserQuestion",
  enter_plan_mode: "EnterPlanMode",
  exit_plan_mode: "ExitPlanMode",
  google_web_search: "WebSearch",
  list_mcp_resources: "ListMcpResourcesTool",
  read_mcp_resource: "ReadMcpResourceTool",
  run_shell_command: (input) => ({ ...bash(input), cwd: optionalTextIn(input, "dir_path") }),
  read_file: ({ file_path }) => read(file_path),
  read_many_files: ({ include }) => z.array(z.string()).parse(include).map(read),
  write_file: ({ file_path, content }) => write(file_path, content),
  replace: ({ file_path, old_string, new_string }) => edit(file_path, old_string, new_string),
  list_directory: (input) => glob("*", optionalTextIn(input, "dir_path")),
  glob: (input) => glob(input.pattern, optionalTextIn(input, "dir_path")),
  grep_search: (input) =>
    grep(input.pattern, optionalTextIn(input, "dir_path"), optionalTextIn(input, "include_pattern")),
  web_fetch(input) {
    const words = (optionalTextIn(input, "prompt") ?? "").split(/\s+/).filter((word) => word.includes("://"));
    return [...new Set([optionalTextIn(input, "url") ?? [], words].flat())].map(webFetch);
  },
};
