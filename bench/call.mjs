// A whole `cat` call through the library, with its decision synced, in a small workspace and in a large one.
import { catJob, withSession } from "./support/gateway.mjs";
import { withProcess } from "./support/processes.mjs";
import { atMost, faster, row } from "./support/rows.mjs";
import { burst, sideBySide } from "./support/timing.mjs";
import { makeWorkspace } from "./support/workspace.mjs";

const SRT = "srt as a library";

const withPeer = (peer, workspace, work) => withProcess("cat-peer.mjs", { peer, workspace }, work);

/** Each side has a workspace of its own, since srt's stand-in files would give ours changes to follow. */
function withSides(files, work) {
  return withSession({ workspace: makeWorkspace(files) }, async (session) => {
    const job = await catJob(session);
    return withPeer("srt", makeWorkspace(files), (srt) => work(job, srt));
  });
}

// The sides take turns in bursts. If they took turns call by call, ours would have far more than 10 ms to get ready.
export default async function call({ quick }) {
  const rounds = quick ? 3 : 15;
  return withSides(20, async (small, srt) => {
    await burst(small, quick ? 50 : 300);
    const [ours, theirs, bare] = await withPeer("spawn", makeWorkspace(), (spawn) =>
      sideBySide(rounds, [() => burst(small, 20), () => srt("burst", 8), () => spawn("burst", 20)]),
    );
    const [oursLarge, oursSmall, theirsLarge] = await withSides(100_000, (large, srtLarge) =>
      sideBySide(rounds, [() => burst(large, 20), () => burst(small, 20), () => srtLarge("burst", 1)]),
    );
    const [work, inLarge] = ["A whole cat call, audit synced, calls 10 ms apart", "The same among 100,000 files"];
    return [
      row(work, SRT, [ours, theirs], "ms", faster(10)),
      row(work, "a bare spawn of bash", [ours, bare], "ms", atMost(1)),
      row(inLarge, SRT, [oursLarge, theirsLarge], "ms", faster(200)),
      row(inLarge, "ours among 20 files", [oursLarge, oursSmall], "ms", atMost(1.2)),
    ];
  });
}
