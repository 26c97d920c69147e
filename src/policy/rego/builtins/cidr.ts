import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { numberOf, RegoObject, RegoSet, type Value } from "../value.js";
import { type Builtins, checkSize, fail, members, text } from "./operands.js";

/** Addresses have 128 bits, and IPv4 lies in ::ffff:0:0/96, whichever way it was written. */
interface Block {
  first: bigint;
  last: bigint;
  /** How `net.cidr_merge` gives back a bare address that merges with nothing. */
  alone?: string;
}

const MAPPED = 0xffffn << 32n;
const isV4 = (address: bigint) => address >> 32n === 0xffffn;

function addressOf(written: string): bigint | undefined {
  if (isIP(written) === 0 || written.includes("%")) return undefined;
  const joined = (bytes: number[]) => bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  // ipaddr.js takes ::1.2.3.4 for an IPv4 address, so a dotted end is read apart.
  const dotted = /[\d.]+\.\d+$/.exec(written)?.[0];
  if (!dotted) return joined(ipaddr.parse(written).toByteArray());
  const start = dotted === written ? MAPPED : (addressOf(`${written.slice(0, -dotted.length)}0:0`) ?? 0n);
  return start | joined(ipaddr.parse(dotted).toByteArray());
}

function addressText(address: bigint): string {
  const bytes = [...Buffer.from(address.toString(16).padStart(32, "0"), "hex")];
  return ipaddr.fromByteArray(isV4(address) ? bytes.slice(12) : bytes).toString();
}

function blockAround(address: bigint, hostBits: number): Block {
  const mask = (1n << BigInt(hostBits)) - 1n;
  return { first: address & ~mask, last: address | mask };
}

function blockOf(written: string): Block | undefined {
  const [, host = "", prefix] = /^([^/]{1,45})\/(\d+)$/.exec(written) ?? [];
  const [address, hostBits] = [addressOf(host), (host.includes(":") ? 128 : 32) - Number(prefix)];
  return address !== undefined && hostBits >= 0 ? blockAround(address, hostBits) : undefined;
}

const block = (value: Value) => blockOf(text(value)) ?? fail();

/** An IPv4 address is never inside an IPv6 block, not even ::/0. */
function holds({ first, last }: Block, address: bigint): boolean {
  return isV4(first) === isV4(address) && first <= address && address <= last;
}

function contains(outer: Value, inner: Value): boolean {
  const [range, address] = [block(outer), addressOf(text(inner))];
  const { first, last } = address === undefined ? block(inner) : blockAround(address, 0);
  return holds(range, first) && holds(range, last);
}

/** Each member of a collection with its key. A member that is an array stands for its first item. */
function keyed(value: Value): [key: Value, address: Value][] {
  const address = (member: Value) => (Array.isArray(member) ? (member[0] ?? fail()) : text(member));
  if (typeof value === "string") return [[value, value]];
  if (Array.isArray(value)) return value.map((member, index) => [numberOf(index), address(member)]);
  if (value instanceof RegoSet) return value.members.map((member) => [member, address(member)]);
  return value instanceof RegoObject ? value.entries.map(([key, member]) => [key, address(member)]) : [];
}

function containsMatches(outers: Value, inners: Value): Value {
  let size = 0;
  const pairs = keyed(outers).flatMap(([key, outer]) => {
    const found = keyed(inners).filter(([, inner]) => contains(outer, inner));
    size = checkSize(size + found.length * 256);
    return found.map(([innerKey]) => [key, innerKey]);
  });
  return new RegoSet(pairs);
}

function expand({ first, last }: Block): Value {
  const length = Number(last - first) + 1;
  checkSize(length * 256);
  return new RegoSet(Array.from({ length }, (_, index) => addressText(first + BigInt(index))));
}

/** A bare IPv4 address stands for its class A, B or C network. */
function mergeOperand(value: Value): Block {
  const address = addressOf(text(value));
  if (address === undefined) return block(value);
  const top = isV4(address) ? (address >> 24n) & 255n : fail();
  const hostBits = top < 128n ? 24 : top < 192n ? 16 : 8;
  return { ...blockAround(address, hostBits), alone: `${addressText(address)}/${32 - hostBits}` };
}

function merge(values: Value): Value {
  const joined: Block[] = [];
  const given = members(values).map(mergeOperand);
  for (const next of given.sort((a, b) => Number(a.first - b.first))) {
    const previous = joined.at(-1);
    if (!previous || next.first > previous.last + 1n) joined.push(next);
    else
      joined[joined.length - 1] = { first: previous.first, last: (next.last > previous.last ? next : previous).last };
  }
  const blocks = [];
  for (let { first, last, alone } of joined) {
    while (first <= last) {
      let hostBits = 128;
      while (blockAround(first, hostBits).first !== first || blockAround(first, hostBits).last > last) hostBits--;
      blocks.push(alone ?? `${addressText(first)}/${(isV4(first) ? 32 : 128) - hostBits}`);
      first += 1n << BigInt(hostBits);
    }
  }
  return new RegoSet(blocks);
}

export function create(): Builtins {
  return {
    "net.cidr_is_valid": (value) => typeof value === "string" && blockOf(value) !== undefined,
    "net.cidr_contains": contains,
    "net.cidr_intersects": (a, b) => holds(block(a), block(b).first) || holds(block(b), block(a).first),
    "net.cidr_contains_matches": containsMatches,
    "net.cidr_expand": (value) => expand(block(value)),
    "net.cidr_merge": merge,
  };
}
