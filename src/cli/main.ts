import { startHook } from "./hook-start.js";

// A hook runs before each of an agent's calls, and mostly needs neither the other commands nor the flag parser.
const started = process.argv[2] === "hook" ? startHook(process.argv.slice(3)) : Promise.resolve();
void started.then(() => import("./commands.js"));
