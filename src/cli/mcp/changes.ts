import { userInfo } from "node:os";
import { dataPaths } from "../../config/settings.js";
import { createRecorder } from "../../gateway/recorder.js";
import { type Change, openPins } from "../../integrations/mcp/proxy/pins.js";
import { terminalText } from "../decision-text.js";

/** Half of the hash: too long for a server to make two definitions that share it. */
const idOf = ({ server, hash }: Change): string => `${server}:${hash.slice(0, 32)}`;

function changeLines(change: Change): string[] {
  const { server, offered, approved } = change;
  const [before, after]: Record<string, unknown>[] = [approved ?? {}, offered];
  const fields = [...new Set([...Object.keys(before ?? {}), ...Object.keys(offered)])].flatMap((name) => {
    const [was, is] = [before?.[name], after?.[name]].map((value) => JSON.stringify(value));
    return was === is ? [] : [...(was ? [`  - ${name}: ${was}`] : []), ...(is ? [`  + ${name}: ${is}`] : [])];
  });
  const title = `${server}: ${offered.name} ${approved ? "has changed" : "is new"}`;
  return [title, ...fields, `  To approve it: gvagent mcp approve ${idOf(change)}`];
}

export function showChanges(): void {
  const lines = openPins(dataPaths()).changes().flatMap(changeLines);
  process.stdout.write(terminalText(lines.length > 0 ? lines : ["No tool waits for approval."]));
}

export async function approve(ids: string[]): Promise<void> {
  const data = dataPaths();
  const pins = openPins(data);
  const waiting = pins.changes();
  const chosen = ids.map((id) => {
    const change = waiting.find((each) => idOf(each) === id);
    if (!change) throw new Error(`${id} does not wait for approval; \`gvagent mcp changes\` shows what does`);
    return change;
  });
  const recorder = createRecorder(data, "default");
  try {
    for (const change of chosen) {
      const { server, hash, offered } = change;
      await recorder.event({
        actor: userInfo().username,
        actor_type: "user",
        action: "mcp.approval",
        resource: "tool",
        resource_id: `mcp__${server}__${offered.name}`,
        result: "success",
        details: { server, tool: offered.name, definition: hash },
      });
      pins.approve(change);
      process.stdout.write(terminalText([`Approved ${offered.name} of ${server}.`]));
    }
  } finally {
    await recorder.close();
  }
}
