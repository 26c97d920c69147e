// Runs a command beside a scripted model, and writes what the model saw to a file. It is started in a network
// namespace that has only loopback, so the server must run here too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { startModelServer } from "./model-server.mjs";

const [file, program, ...args] = process.argv.slice(2);
const { script, port } = JSON.parse(readFileSync(file, "utf8"));
const seen = await startModelServer(script, port);
const [code] = await once(spawn(program, args, { stdio: "inherit" }), "exit");
writeFileSync(file, JSON.stringify(seen));
process.exit(code ?? 1);
