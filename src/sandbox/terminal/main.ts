// Runs inside the sandbox, one process a terminal: node-pty would leak the terminal to the runner's later commands.
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { frameReader, INSIDE, sendFrame } from "../frames.js";
import { commandScript, driverScript, endMark, parseEnding, type ShellState } from "./driver.js";
import type { TerminalReport, TerminalRequest } from "./messages.js";

/** The part of node-pty that is used. It is an optional dependency, so its types may be absent. */
interface Pty {
  onData(listener: (chunk: Buffer) => void): void;
  onExit(listener: () => void): void;
  write(data: Buffer): void;
  resize(cols: number, rows: number): void;
  pause(): void;
  resume(): void;
}

process.title = "gvagent-terminal";
const [cols, rows] = process.argv.slice(2).map(Number);
const token = randomUUID();
const mark = Buffer.from(endMark(token));

function report(message: TerminalReport, body?: Buffer): void {
  sendFrame(process.stdout, 0, message, body);
}

function serve(pty: Pty, driver: Socket, onMark: (listener: () => void) => void): void {
  let state: ShellState | undefined;
  let [serial, said, isRunning, isMarked] = [0, "", false, false];

  function finish(): void {
    const ending = isMarked && said.endsWith("\0\0") ? parseEnding(said, Object.keys(process.env)) : undefined;
    if (!ending) return;
    [said, isRunning, isMarked] = ["", false, false];
    state = ending.state ?? state ?? { cwd: "", variables: ":" };
    report({ type: "ended", code: ending.code, cwd: ending.state?.cwd });
  }

  driver.setEncoding("utf8").on("data", (text: string) => {
    said += text;
    finish();
  });
  onMark(() => {
    isMarked = true;
    finish();
  });
  const read = frameReader<TerminalRequest>(Number.POSITIVE_INFINITY, (_id, message, body) => {
    if (message.type === "resize") pty.resize(message.cols, message.rows);
    else if (message.type === "keys" && isRunning && message.serial === serial) pty.write(body);
    else if (message.type === "command") {
      [serial, isRunning] = [serial + 1, true];
      driver.write(commandScript(message.command, message.cwd, state));
    }
  });
  process.stdin.on("data", read).on("end", () => process.exit());
}

/** Passes the screen on without the marks. Only what could be the start of one is held back. */
function relayScreen(pty: Pty, marked: () => void): void {
  let held: Buffer = Buffer.alloc(0);
  pty.onData((chunk) => {
    const data = Buffer.concat([held, chunk]);
    const at = data.indexOf(mark);
    const open = data.lastIndexOf(mark[0] ?? 0);
    const cut = open >= 0 && mark.subarray(0, data.length - open).equals(data.subarray(open)) ? open : data.length;
    report({ type: "screen" }, data.subarray(0, at < 0 ? cut : at));
    held = at < 0 ? data.subarray(cut) : Buffer.alloc(0);
    if (at >= 0) marked();
    if (at >= 0) report({ type: "screen" }, data.subarray(at + mark.length));
    if (process.stdout.writableNeedDrain) pty.pause();
  });
  process.stdout.on("drain", () => pty.resume());
}

const server = createServer().listen(0, "127.0.0.1", () => {
  const script = driverScript((server.address() as AddressInfo).port, token);
  const options = { name: process.env.TERM, cols, rows, encoding: null };
  const pty: Pty = createRequire(`${INSIDE}/`)("./node-pty").spawn(
    "bash",
    ["--noprofile", "--norc", "-c", script],
    options,
  );
  let marked = (): void => {};
  relayScreen(pty, () => marked());
  pty.onExit(() => process.exit(1));
  server.on("connection", (socket) => {
    socket
      .on("error", () => {})
      .once("data", (greeting) => {
        if (String(greeting).trim() !== token) return void socket.destroy();
        server.close();
        serve(pty, socket.setNoDelay(), (listener) => {
          marked = listener;
        });
      });
  });
});
