const HEADINGS = ["Work", "Beside", "Ours", "Theirs", "Ratio", "Target", "Result"];
const TIMES = ["s", "ms", "µs", "ns"];

/** Above 1, ours is the better one: the higher rate, or the shorter time, or the smaller amount. */
export function ratioOf({ ours, theirs, unit }) {
  if (!ours || !theirs) return undefined;
  return unit.endsWith("/s") ? ours / theirs : theirs / ours;
}

function figure(value) {
  return value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function ratioText({ ratio, unit }) {
  if (ratio === undefined) return "";
  if (unit.endsWith("/s")) return `${figure(ratio)}× the rate`;
  if (!TIMES.includes(unit)) return `${figure(1 / ratio)}× as much`;
  return ratio >= 1 ? `${figure(ratio)}× faster` : `${figure(1 / ratio)}× slower`;
}

function cellsOf(row) {
  const { work, peer = "", ours, theirs, unit, target = "", met } = row;
  const amount = (value) => (value === undefined ? "" : `${figure(value)}${unit.startsWith("/") ? "" : " "}${unit}`);
  const result = { true: "met", false: "MISSED" }[met] ?? "";
  return [work, peer, amount(ours), amount(theirs), ratioText(row), target, result];
}

/** A Markdown table that also reads well in a terminal. */
function table(rows) {
  const lines = [HEADINGS, ...rows.map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines.map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}

export function reportText({ machine, quick, rows, failures }) {
  const { processor, cores, memoryGiB, system, load, versions } = machine;
  const benches = [...new Set(rows.map(({ bench }) => bench))];
  const targets = rows.filter(({ met }) => typeof met === "boolean");
  const met = targets.filter((row) => row.met).length;
  return [
    `${processor}, ${cores} cores, ${memoryGiB} GiB, ${system}; load ${figure(load)} at the start`,
    Object.entries(versions)
      .map((pair) => pair.join(" "))
      .join(", "),
    ...benches.map((name) => `${name}\n\n${table(rows.filter(({ bench }) => bench === name))}`),
    ...failures.map(({ bench, error }) => `${bench} FAILED: ${error}`),
    `${met} of ${targets.length} targets met${quick ? ", in a quick run" : ""}`,
  ].join("\n\n");
}
