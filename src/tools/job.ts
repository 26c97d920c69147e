import * as z from "zod/mini";
import { noFacts } from "../analysis/facts.js";
import { RunnerError } from "../sandbox/link.js";
import type { Job } from "./background/jobs.js";
import { count, described, SUCCESS, type Tool, type ToolContext } from "./tool.js";

const schema = z.strictObject({
  action: described(z.enum(["list", "read", "stop"]), "What to do."),
  id: count("The job, for read and stop."),
  wait_ms: count("For read: how long to wait for the job to end first.", 0),
});

export function jobOf({ jobs }: ToolContext, id: number | undefined): Job {
  const found = id === undefined ? undefined : jobs.get(id);
  if (!found) throw new RunnerError(id === undefined ? '"id" is missing' : `there is no job or terminal ${id}`);
  return found;
}

export const job: Tool<z.output<typeof schema>> = {
  name: "Job",
  description: "Lists the background jobs, gives what one has written since it was last read, or stops one.",
  schema,
  analyze: noFacts,
  async run({ action, id, wait_ms = 0 }, context) {
    if (action === "list") {
      const lines = context.jobs.list().map((each) => `${each.id}\t${each.state}\t${each.command.split("\n")[0]}\n`);
      context.print(lines.join("") || "No jobs");
      return SUCCESS;
    }
    const found = jobOf(context, id);
    if (action === "stop") await found.stop();
    else await found.wait(Math.min(wait_ms, context.maxTimeMs), context.signal);
    context.print(found.take());
    context.note(`job ${found.id}: ${found.state}`);
    return SUCCESS;
  },
};
