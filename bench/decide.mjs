// Deciding real one-liners. They are never run: some delete the root, and some name real hosts.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { bash, outputOf, policyFile, withSession } from "./support/gateway.mjs";
import { EVERY_SECTION, guardrailsOf, LATE_RULE } from "./support/many-rules.mjs";
import { withOpaServer } from "./support/opa-server.mjs";
import { importSource, inProject, tempFolder } from "./support/project.mjs";
import { atMost, faster, row } from "./support/rows.mjs";
import { interleaved, median, timeOf } from "./support/timing.mjs";
import { makeWorkspace } from "./support/workspace.mjs";

const CORPUS = "../shared/data/nl2bash.txt";
const TURN = 100;
const FAULTS = ["gateway.error", "policy.error", "call.invalid"];
const UNREAD = ["analysis.syntax", "analysis.limit"];

const mean = (values) => values.reduce((total, value) => total + value) / values.length;
const hasRule = ({ reasons }, rules) => reasons.some(({ rule }) => rules.includes(rule));

/** Each job's microseconds for each item. The jobs take turns of 100 items. */
function timesOver(items, jobs) {
  const measures = jobs.map((job) => async (round) => {
    const times = [];
    for (const item of items.slice(round * TURN, (round + 1) * TURN)) times.push(1000 * (await timeOf(job, item)));
    return times;
  });
  return interleaved(Math.ceil(items.length / TURN), measures);
}

/** An untimed pass, which also warms up. A line that is refused unread would count as fast, so it is left out. */
async function decisionsOf(session, commands) {
  const cases = [];
  for (const command of commands) {
    const decision = await session.check(bash(command));
    assert.ok(!hasRule(decision, FAULTS), `${command}: ${decision.reasons[0]?.message}`);
    if (!hasRule(decision, UNREAD)) cases.push({ command, decision });
  }
  return cases;
}

function checkJob(session) {
  const verdictOf = ({ effect, reasons }) => [effect, ...new Set(reasons.map(({ rule }) => rule))];
  return {
    run: ({ command }) => session.check(bash(command)),
    check: (found, { command, decision }) => assert.deepEqual(verdictOf(found), verdictOf(decision), command),
  };
}

async function besideSafetyNet(workspace, cases) {
  assert.notEqual(homedir(), userInfo().homedir, "cc-safety-net must not see the real home; use npm run bench");
  const { checkCommand } = await import("cc-safety-net/api");
  const run = ({ command }) => checkCommand({ command, cwd: workspace });
  assert.deepEqual([run({ command: "git status" }).kind, run({ command: "git reset --hard" }).kind], ["allow", "deny"]);
  const both = cases
    .map((each) => ({ ...each, answer: run(each) }))
    .filter(({ answer }) => !/failed closed/.test(answer.reason));
  const theirs = { run, check: (found, { answer }) => assert.deepEqual(found, answer) };
  // A new gateway has seen none of the lines.
  const times = await withSession({ workspace }, (session) => timesOver(both, [checkJob(session), theirs]));
  const [work, peer] = [
    `Analyze and decide ${both.length.toLocaleString("en")} one-liners`,
    "cc-safety-net's checkCommand",
  ];
  return [
    row(`${work}: median`, peer, times.map(median), "µs", faster(10)),
    row(`${work}: mean`, peer, times.map(mean), "µs"),
  ];
}

async function besideOpa(bundleFile, workspace, cases) {
  const { guardrails, data } = (await importSource("policy/bundle.ts")).unpackBundle(
    readFileSync(bundleFile),
    bundleFile,
  );
  const engine = (await importSource("policy/engine.ts")).createEngine(guardrails, data);
  const context = {
    principal: { user: "dev", tenant: "default", roles: [] },
    session: { id: "bench", workspace, home: homedir(), labels: [] },
    time: new Date().toISOString(),
    sandboxed: true,
  };
  const sorted = (findings) => findings.map((each) => JSON.stringify(each, Object.keys(each).sort())).sort();
  const check = (found, { input, findings }) =>
    assert.deepEqual(sorted(found), sorted(findings), input.request.command);
  return withOpaServer(data, async (opa) => {
    const items = [];
    for (const { command, decision } of cases) {
      const input = { tool: "Bash", request: { command }, ...decision.facts, ...context };
      items.push({ input, findings: await opa(input) });
      check(engine(input), items.at(-1));
    }
    assert.ok(
      items.some(({ findings }) => findings.length > 0),
      "no input has a finding",
    );
    const times = await timesOver(
      items,
      [engine, opa].map((evaluate) => ({ run: ({ input }) => evaluate(input), check })),
    );
    return row("Rego alone, on the same lines", "opa run --server", times.map(median), "µs", faster(10));
  });
}

function withManyRules(workspace, commands) {
  const withRules = (count, work) => withSession({ workspace, policy: policyFile(guardrailsOf(count)) }, work);
  async function compare(work, sessions, lines) {
    const [many, few] = [await decisionsOf(sessions[0], lines), await decisionsOf(sessions[1], lines)];
    const jobs = [many, few].map((cases, side) => {
      const { run, check } = checkJob(sessions[side]);
      return { run: (index) => run(cases[index]), check: (found, index) => check(found, cases[index]) };
    });
    const times = await timesOver([...few.keys()], jobs);
    return row(`Decide under 1,000 rules: ${work}`, "ours under 20 rules", times.map(median), "µs", atMost(2));
  }
  return withRules(1000, (many) =>
    withRules(20, async (few) => {
      const effects = (command) =>
        Promise.all([many, few].map(async (each) => (await each.check(bash(command))).effect));
      assert.deepEqual(await effects(LATE_RULE), ["deny", "allow"]);
      assert.deepEqual(await effects(EVERY_SECTION), ["allow", "allow"]);
      return [
        await compare("the same lines", [many, few], commands),
        await compare("git, rm, files and a host", [many, few], Array(500).fill(EVERY_SECTION)),
      ];
    }),
  );
}

export default async function decide({ quick }) {
  const lines = readFileSync(inProject(CORPUS), "utf8").split("\n").filter(Boolean);
  // cc-safety-net looks up the paths that a line names, and some name /root.
  const { homedir: realHome } = userInfo();
  const commands = lines.filter((line, index) => !line.includes(realHome) && (!quick || index % 5 === 0));
  const [workspace, dataDir] = [makeWorkspace(), tempFolder()];
  const cases = await withSession({ workspace, dataDir }, async (session) => {
    // A call leaves the policy's bundle in the audit folder.
    outputOf(await session.call(bash("true")));
    return decisionsOf(session, commands);
  });
  const bundleFile = join(dataDir, "audit/bundles", `${cases[0].decision.policy}.bundle`);
  return [
    ...(await besideSafetyNet(workspace, cases)),
    await besideOpa(bundleFile, workspace, cases),
    ...(await withManyRules(workspace, commands)),
  ];
}
