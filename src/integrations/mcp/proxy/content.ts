import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import type { ToolContext } from "../../../tools/tool.js";

type Outlet = Pick<ToolContext, "print" | "note" | "redact">;

/** Servers give their structured result as text too, or wrap their text in one field. */
function isRepeated({ structuredContent = {}, content }: CallToolResult): boolean {
  const values = Object.values(structuredContent);
  const wrapped = values.length === 1 ? values[0] : undefined;
  const repeats = (text: string): boolean => {
    try {
      return text === wrapped || isDeepStrictEqual(JSON.parse(text), structuredContent);
    } catch {
      return false;
    }
  };
  if (values.length === 0 || isDeepStrictEqual(wrapped, content)) return true;
  return content.some((block) => block.type === "text" && repeats(block.text));
}

/**
 * Sends all of a result's text through the call's output, where it is redacted, capped and hashed for the log.
 * Returns the binary blocks. The output names each by its hash, and one in whose bytes a secret stands is withheld.
 */
export function relay(result: CallToolResult, { print, note, redact }: Outlet): ContentBlock[] {
  const pieces: string[] = [];
  const attachments: ContentBlock[] = [];

  function attach(label: string, data: string, block: (data: string) => ContentBlock): void {
    const bytes = Buffer.from(data, "base64");
    const text = bytes.toString("latin1");
    if (redact(text) !== text) note(`${label} holds a secret, and is withheld`);
    else {
      pieces.push(`[${label}, ${bytes.length} bytes, sha256 ${hash("sha256", bytes)}]`);
      attachments.push(block(bytes.toString("base64")));
    }
  }

  for (const block of result.content) {
    if (block.type === "text") pieces.push(block.text);
    else if (block.type === "resource_link") pieces.push(JSON.stringify(block));
    else if (block.type !== "resource") {
      const { type, mimeType } = block;
      attach(`${type} (${mimeType})`, block.data, (data) => ({ type, data, mimeType: redact(mimeType) }));
    } else {
      const { resource } = block;
      const label = `resource ${resource.uri}`;
      const bytes = "text" in resource ? Buffer.from(resource.text) : Buffer.from(resource.blob, "base64");
      const about = { uri: redact(resource.uri), mimeType: resource.mimeType && redact(resource.mimeType) };
      if ("text" in resource || (isUtf8(bytes) && !bytes.includes(0))) pieces.push(`[${label}]\n${bytes}`);
      else attach(label, resource.blob, (blob) => ({ type: "resource", resource: { ...about, blob } }));
    }
  }
  if (!isRepeated(result)) pieces.push(JSON.stringify(result.structuredContent));
  print(pieces.join("\n"));
  return attachments;
}
