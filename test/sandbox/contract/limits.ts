import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";

export function limits(open) {
  describe("a call that hits a limit says which, and the session goes on", () => {
    const HOG =
      "node -e 'const kept = []; for (let i = 0; i < 60; i++) kept.push(Buffer.alloc(10e6, 1)); console.log(\"survived\")'";
    test.each([
      ["memory", { max_memory_mb: 256 }, HOG],
      ["processes", { max_processes: 48 }, "sh -c 'for i in $(seq 150); do sleep 1 & done; wait; echo survived'"],
      ["file-size", { max_file_size_mb: 1 }, "head -c 3000000 /dev/zero > big && echo survived"],
      ["tmp", { max_tmp_mb: 4 }, "head -c 9000000 /dev/zero > /tmp/big && echo survived"],
    ])("%s", async (limit, settings, command) => {
      const { bash } = await open({ guardrails: { limits: settings } });
      const result = await bash(command);
      expect(result).toMatchObject({
        limit,
        isError: true,
        output: expect.stringContaining(`limits.${Object.keys(settings)[0]}`),
      });
      expect(result.output).not.toMatch(/^survived/m);
      await new Promise((resolve) => setTimeout(resolve, limit === "processes" ? 1200 : 0));
      expect((await bash("echo next")).output).toMatch(/^next\n/);
    });

    test("time, which a call cannot raise", async () => {
      const { bash } = await open({ guardrails: { limits: { max_command_duration_s: 0.3 } } });
      expect(await bash("sleep 600", { timeout: 900_000 })).toMatchObject({ limit: "time", exitCode: 124 });
    });
  });

  test("no more calls run at once than the limit", async () => {
    const { bash, read } = await open({ guardrails: { limits: { max_concurrent_tools: 2 } } });
    await Promise.all(Array.from({ length: 6 }, () => bash("printf + >> log; sleep 0.2; printf - >> log")));
    let running = 0;
    expect(Math.max(...Array.from(read("log"), (mark) => (running += mark === "+" ? 1 : -1)))).toBe(2);
  });

  test("a file cannot grow past the limit", async () => {
    const { script, workspace } = await open({ guardrails: { limits: { max_file_size_mb: 1 } } });
    await script("ulimit -f unlimited; head -c 3000000 /dev/zero > big");
    expect(statSync(join(workspace, "big")).size).toBe(2 ** 20);
  });

  test("1 GB of output keeps its start and its end, in flat memory", async () => {
    const { bash, entries } = await open();
    await bash("yes | head -c 50000000");
    const before = process.memoryUsage.rss();
    let peak = before;
    const timer = setInterval(() => {
      peak = Math.max(peak, process.memoryUsage.rss());
    }, 50);
    const { output } = await bash("echo first; yes 0123456789 | head -c 1000000000; echo last").finally(() =>
      clearInterval(timer),
    );
    expect(output).toMatch(/^first\n.*truncated, \d{9} bytes left out.*last\n$/s);
    expect([output.length < 300_000, peak - before < 200 * 2 ** 20]).toEqual([true, true]);
    expect(entries().at(-1).details.output.bytes).toBe(1_000_000_011);
  }, 180_000);
}
