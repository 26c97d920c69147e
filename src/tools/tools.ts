import { bash } from "./bash.js";
import { edit } from "./edit.js";
import { glob } from "./glob.js";
import { grep } from "./grep.js";
import { job } from "./job.js";
import { publish } from "./publish.js";
import { read } from "./read.js";
import { createTerminalTool } from "./terminal.js";
import type { Tool } from "./tool.js";
import { webFetch } from "./web-fetch.js";
import { write } from "./write.js";

export const TOOLS: readonly Tool[] = [
  bash,
  read,
  write,
  edit,
  glob,
  grep,
  webFetch,
  job,
  createTerminalTool(),
  publish,
];
