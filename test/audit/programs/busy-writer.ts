// Writes until it is killed, and prints "SEQ NAME" for each entry once it is acknowledged.
import { writeSync } from "node:fs";
import { openAuditLog } from "../../../src/audit/log.js";

const { where, id, event } = JSON.parse(process.argv[2]);
writeSync(1, "started\n");
for (let round = id; ; round++) {
  const log = await openAuditLog(where);
  async function caller(_, index) {
    for (let n = 0; n < 5; n++) {
      const name = `${id}.${round}.${index}.${n}`;
      const seq = await log.append({ ...event, details: { name, padding: "x".repeat(index * n * 500) } });
      writeSync(1, `${seq} ${name}\n`);
    }
  }
  await Promise.all(Array.from({ length: 1 + (round % 4) }, caller));
  if (round % 16 === 0) await log.rotateKey("dev");
  await log.close();
}
