import * as z from "zod/mini";
import { allAs, bash, edit, glob, grep, optionalTextIn, read, type ToolMap, webFetch, write } from "./parts.js";

/** These touch no file and no host of their own choosing. What a sub-agent does comes to the hook call by call. */
const UNCHANGED = `Agent ListAgents SendMessage Workflow Skill ToolSearch WebSearch AskUserQuestion SendUserMessage
  TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop EnterPlanMode ExitPlanMode EnterWorktree
  ExitWorktree CronCreate CronDelete CronList ScheduleWakeup ReportFindings ReadNotifications StructuredOutput
  ListMcpResourcesTool ReadMcpResourceTool`;

const edits = z.array(z.object({ old_string: z.string(), new_string: z.string() }));
const socket = z.object({ url: z.string() });

export const CLAUDE_TOOLS: ToolMap = {
  ...Object.fromEntries(UNCHANGED.split(/\s+/).map((name) => [name, name])),
  ...allAs("Agent", "Task"),
  ...allAs("TaskOutput", "BashOutput"),
  ...allAs("TaskStop", "KillShell"),
  Bash: bash,
  Monitor: (input) => [
    ...(input.command === undefined ? [] : [bash(input)]),
    ...(input.ws === undefined ? [] : [webFetch(socket.parse(input.ws).url.replace(/^ws/i, "http"))]),
  ],
  Read: ({ file_path }) => read(file_path),
  NotebookRead: ({ notebook_path }) => read(notebook_path),
  LSP: ({ filePath }) => read(filePath),
  Write: ({ file_path, content }) => write(file_path, content),
  Edit: ({ file_path, old_string, new_string }) => edit(file_path, old_string, new_string),
  MultiEdit: (input) => edits.parse(input.edits).map((each) => edit(input.file_path, each.old_string, each.new_string)),
  NotebookEdit: ({ notebook_path, cell_id, new_source }) => edit(notebook_path, cell_id || "cell", new_source ?? ""),
  Glob: (input) => glob(input.pattern, optionalTextIn(input, "path")),
  Grep: (input) => grep(input.pattern, optionalTextIn(input, "path"), optionalTextIn(input, "glob")),
  WebFetch: ({ url }) => webFetch(url),
};
