// Runs on a small file system of its own: appends until it is full, makes room, appends again, and copies the log out.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAuditLog } from "../../../src/audit/log.js";
import { verifyLog } from "../../../src/audit/verify.js";

const { where, copy, event } = JSON.parse(process.argv[2]);
const ballast = join(where.root, "ballast");
const outcomeOf = (work) => work.catch((error) => error.message);

writeFileSync(ballast, Buffer.alloc(64 * 1024));
const [log, other] = [await openAuditLog(where), await openAuditLog(where)];
const outcomes = [];
const append = async () => outcomes.push(await outcomeOf(log.append({ ...event, resource_id: `${outcomes.length}` })));
while (outcomes.length < 500) await append();
const whileFull = { close: await outcomeOf(other.close()), verdict: verifyLog(where) };
rmSync(ballast);
await append();
await log.close();
cpSync(where.dir, copy, { recursive: true });
console.log(JSON.stringify({ outcomes, whileFull }));
