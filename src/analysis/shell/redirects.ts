import type { HereDoc, Redirection } from "unbash";
import type { Origin } from "../collector.js";
import { parseAuthority } from "../destinations.js";
import type { Access } from "../facts.js";
import { type Field, knownStart, type Stream } from "../field.js";
import { resolveFile, touchFile } from "../programs/files.js";
import { type Expansion, joinPieces, perhaps } from "./pieces.js";
import { placeOf } from "./scope.js";
import { setVariable } from "./set-variable.js";
import { expandParts, expandValue, expandWord } from "./words.js";

const ALWAYS_OPEN = /^(?:>&[12-]|&?[<>]+\/dev\/null)$/;
const STDIN = /^(?:0|\/dev\/(?:stdin|fd\/0))$/;
const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)\/([^/]+)$/;

export interface Redirections {
  stdin?: Stream;
  /** Stdout no longer goes where the enclosing scope's does. */
  diverted: boolean;
  /** A file may not open, and then the command does not run. */
  mayFail: boolean;
  /** Reports the files, once the command that they belong to and its output are known. */
  report(command: number | undefined, written: Stream): void;
}

function hereDocument(node: HereDoc, expansion: Expansion): Stream {
  const stripTabs = (text: string): string => (node.operator === "<<-" ? text.replace(/(^|\n)\t+/g, "$1") : text);
  const { text, parts } = node.body;
  if (node.delimiter?.quoted) return { from: [], text: stripTabs(text) };
  if (!parts) return { from: [], text: stripTabs(text.replace(/\\(?:([$`\\])|\n)/g, "$1")) };
  const stripped = parts.map((part, i) => {
    if (part.type !== "Literal" || node.operator !== "<<-") return part;
    return { ...part, value: part.value.replace(i === 0 ? /(^|\n)\t+/g : /(\n)\t+/g, "$1") };
  });
  const field = joinPieces(expandParts(stripped, true, expansion), placeOf(node, expansion.scope));
  return streamOf(field, field.text);
}

function streamOf(field: Field, text: string): Stream {
  return field.unknown ? { from: field.from ?? [], partial: text } : { from: field.from ?? [], text };
}

/** A program's redirections are expanded in its own process, so what they assign may not last. */
export function expandRedirects(nodes: readonly Redirection[], expansion: Expansion): Redirections {
  return perhaps(expansion, () => expandAll(nodes, expansion));
}

function expandAll(nodes: readonly Redirection[], expansion: Expansion): Redirections {
  const { analysis } = expansion.scope;
  const { cwd } = expansion.state;
  const uses: { target: Field; access: Access }[] = [];
  const result: Redirections = { diverted: false, mayFail: false, report };

  for (const node of nodes) {
    const reads = node.operator.startsWith("<");
    const descriptor = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : node.descriptor && -1;
    if (node.descriptor?.type === "FileDescriptorVariable") {
      setVariable(node.descriptor.name, { items: undefined }, placeOf(node, expansion.scope), expansion);
    }
    let input: Stream = { from: [] };
    if (node.type === "HereDoc") input = hereDocument(node, expansion);
    else if (node.type === "HereString" && node.target) {
      const field = expandValue(node.target, expansion);
      input = streamOf(field, `${field.text}\n`);
    } else if (node.target) {
      const targets = expandWord(node.target, expansion);
      result.mayFail ||= targets.length !== 1 || !ALWAYS_OPEN.test(node.operator + targets[0]?.text);
      for (const target of targets) {
        if (reads && STDIN.test(target.text)) input = { from: (result.stdin ?? expansion.scope.stdin).from };
        if (node.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(target.text)) continue;
        if (reads) uses.push({ target, access: "read" });
        if (reads && !target.text.startsWith("/dev/")) input = target.content ?? contentOf(target);
        if (!reads || node.operator === "<>") uses.push({ target, access: "write" });
      }
    }
    if ((descriptor === undefined && reads) || descriptor === 0) result.stdin = input;
    if ((descriptor === undefined && !reads) || descriptor === 1) result.diverted = true;
  }

  function contentOf(target: Field): Stream {
    if (analysis.contents.size === 0) return { from: [] };
    return analysis.contents.get(resolveFile(target, cwd, analysis) ?? "") ?? { from: [] };
  }

  function connect(target: Field, origin: Origin): void {
    const [, host = "", port = ""] = SOCKET.exec(target.text) ?? [];
    const to = target.unknown ? undefined : parseAuthority(host, /^\d+$/.test(port) ? Number(port) : 0);
    if (to) analysis.collector.destination(to, origin);
    else analysis.collector.unknown("host", target.text, "the host is known only at run time", origin);
  }

  function report(command: number | undefined, written: Stream): void {
    for (const { target, access } of uses) {
      if (/^\/dev\/(?:tcp|udp)\//.test(knownStart(target))) {
        connect(target, { command, span: target.span });
        continue;
      }
      touchFile(target, { access, content: written }, { analysis, cwd, command });
    }
  }

  return result;
}
