import { createInterface } from "node:readline/promises";
import { findProgram, run } from "./programs.mjs";

const OTHER_SYSTEMS = [
  ["Fedora", "dnf", "sudo dnf install"],
  ["Arch", "pacman", "sudo pacman -S"],
  ["Alpine", "apk", "sudo apk add"],
];

function packages(needs, manager) {
  return [...new Set(needs.flatMap((need) => need.others?.[manager] ?? need.apt))];
}

function advice(needs) {
  return [
    `missing: ${needs.map((need) => need.program).join(", ")}. Install these packages, then run this again.`,
    `  Debian, Ubuntu: sudo apt-get install ${packages(needs).join(" ")}`,
    ...OTHER_SYSTEMS.map(
      ([system, manager, command]) => `  ${system}: ${command} ${packages(needs, manager).join(" ")}`,
    ),
  ].join("\n");
}

async function mayUseSudo(names) {
  if (!process.stdin.isTTY || !findProgram("sudo")) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`Install ${names.join(", ")} with sudo apt-get? [y/N] `).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export async function installSystemPackages(needs) {
  if (needs.length === 0) return;
  const names = packages(needs);
  const isRoot = process.getuid?.() === 0;
  if (!findProgram("apt-get") || !(isRoot || (await mayUseSudo(names)))) throw new Error(advice(needs));
  const apt = [...(isRoot ? [] : ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  run([...apt, "update"]);
  run([...apt, "-o", "DPkg::Lock::Timeout=300", "install", "--no-install-recommends", "--no-upgrade", ...names]);
}
