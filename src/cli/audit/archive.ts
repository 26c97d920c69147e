import { archiveLog } from "../../audit/archive.js";
import { openS3Folder } from "../../audit/s3.js";
import { printable } from "../terminal-text.js";
import { auditFolder } from "./inputs.js";
import { print, reportBroken } from "./output.js";
import { withProgress } from "./progress.js";

export async function archive(
  url: string,
  dir: string | undefined,
  flags: { endpoint?: string; json?: boolean },
): Promise<void> {
  const { env } = process;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!accessKeyId || !secretAccessKey) throw new Error("archiving needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  const folder = openS3Folder({
    url,
    endpoint: flags.endpoint || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL,
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1",
    accessKeyId,
    secretAccessKey,
    sessionToken: env.AWS_SESSION_TOKEN,
  });
  await withProgress((onProgress) => archiveLog(auditFolder(dir), folder, onProgress)).then((archived) => {
    const summary = `OK: ${url} holds ${archived.entries} signed entries; files uploaded: ${archived.uploaded.length}`;
    return print([flags.json ? JSON.stringify(archived) : printable(summary)]);
  }, reportBroken);
}
