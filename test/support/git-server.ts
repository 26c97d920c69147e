import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";

/** git's own CGI program, behind a Basic login. */
export function gitBackend(root, password) {
  return async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`git:${password}`)}`) {
      return response.writeHead(401, { "WWW-Authenticate": "Basic" }).end();
    }
    const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
    const cgi = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
    };
    const env = { ...process.env, ...cgi, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "git" };
    const child = spawn("git", ["http-backend"], { env });
    request.pipe(child.stdin.on("error", () => {}));
    const output = await buffer(child.stdout);
    const end = output.indexOf("\r\n\r\n");
    const headers = output.toString("latin1", 0, end).split("\r\n");
    response
      .writeHead(
        200,
        headers.flatMap((line) => line.split(": ")),
      )
      .end(output.subarray(end + 4));
  };
}
