// 100 sessions of one gateway, open at once, and the memory that each takes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { bash, outputOf, withGateway } from "./support/gateway.mjs";
import { row } from "./support/rows.mjs";
import { median, timeOf } from "./support/timing.mjs";
import { makeWorkspace } from "./support/workspace.mjs";

const SESSIONS = 100;

function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return "";
    throw error;
  }
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const numberAfter = (field, text) => Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0);
const megabytes = (pid, field) => (numberAfter(field, procFile(pid, "smaps_rollup")) * 1024) / 1e6;

/** For each child of this process, it and all below it. */
function processTrees() {
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  const parents = new Map(pids.map((pid) => [pid, numberAfter("PPid", procFile(pid, "status"))]));
  const childrenOf = (parent) => pids.filter((pid) => parents.get(pid) === parent);
  const treeOf = (pid) => [pid, ...childrenOf(pid).flatMap(treeOf)];
  return childrenOf(process.pid).map(treeOf);
}

/** Its own pages only: its share of Node's program falls with every runner that maps it too. */
async function gatewayMegabytes() {
  globalThis.gc();
  await sleep(1000);
  return megabytes(process.pid, "Pss_Anon");
}

export default function sessions() {
  const workspaces = Array.from({ length: SESSIONS }, () => makeWorkspace());
  return withGateway({}, async (gateway) => {
    const open = [];
    const opening = {
      async run(workspace) {
        const session = await gateway.openSession({ workspace });
        open.push(session);
        return session.call(bash(`echo ${session.id} > /tmp/id`));
      },
      check: outputOf,
    };
    // What the first session loads is no part of the cost of one more.
    const times = [await timeOf(opening, workspaces[0])];
    const withOne = await gatewayMegabytes();
    for (const workspace of workspaces.slice(1)) times.push(await timeOf(opening, workspace));
    const withAll = await gatewayMegabytes();
    const trees = processTrees();
    const each = trees.map((tree) => sum(tree.map((pid) => megabytes(pid, "Pss"))));
    assert.equal(trees.length, SESSIONS, "each session should be one tree of processes");

    // A sandbox that was started anew has lost its /tmp.
    const answers = await Promise.all(open.map((session) => session.call(bash("cat /tmp/id"))));
    const alive = answers.filter((answer, index) => outputOf(answer) === `${open[index].id}\n`).length;
    const all = { text: String(SESSIONS), isMet: (count) => count === SESSIONS };
    return [
      row("Sessions open at once, each having run a call", "", [alive], "sessions", all),
      row("Open a session and run its first call", "", [median(times)], "ms"),
      row("A session's processes", "", [median(trees.map((tree) => tree.length))], "processes"),
      row("Their memory (PSS), in the median session", "", [median(each)], "MB"),
      row("Their memory (PSS), in the largest session", "", [Math.max(...each)], "MB"),
      row("The gateway's memory for one more session", "", [(withAll - withOne) / (SESSIONS - 1)], "MB"),
      row("The gateway and all its sessions (PSS)", "", [megabytes(process.pid, "Pss") + sum(each)], "MB"),
    ];
  });
}
