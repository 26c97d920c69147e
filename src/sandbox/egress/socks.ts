// RFC 1928, the CONNECT command without authentication: the socket itself identifies the session.
import type { Socket } from "node:net";
import { EgressError, Refusal } from "./connection.js";
import { type Parser, readOpening, sendOff, within } from "./opening.js";
import { openTunnel, type Services } from "./tunnel.js";

export const SOCKS_VERSION = 5;

const NO_AUTHENTICATION = 0;
const NO_ACCEPTABLE_METHOD = 0xff;
const CONNECT = 1;
const ADDRESS = { ipv4: 1, name: 3, ipv6: 4 };
const REPLY = { succeeded: 0, failed: 1, notAllowed: 2, unreachable: 4, badCommand: 7, badAddressType: 8 };

const reply = (code: number): Buffer => Buffer.from([SOCKS_VERSION, code, 0, ADDRESS.ipv4, 0, 0, 0, 0, 0, 0]);

const parseMethods: Parser<Buffer> = (bytes) => {
  const used = 2 + (bytes[1] ?? 0);
  return bytes.length < used ? undefined : { value: bytes.subarray(2, used), used };
};

function hostText(type: number, field: Buffer): string {
  if (type === ADDRESS.name) return field.toString("utf8", 1);
  return type === ADDRESS.ipv4 ? field.join(".") : field.toString("hex").replace(/.{4}(?!$)/g, "$&:");
}

/** The destination, or the reply code that says why there is none. */
const parseRequest: Parser<{ host: string; port: number } | number> = (bytes) => {
  if (bytes.length < 5) return undefined;
  const type = bytes.readUInt8(3);
  const size = { [ADDRESS.ipv4]: 4, [ADDRESS.ipv6]: 16, [ADDRESS.name]: 1 + bytes.readUInt8(4) }[type];
  if (bytes[0] !== SOCKS_VERSION || bytes[1] !== CONNECT) return { value: REPLY.badCommand, used: 0 };
  if (size === undefined) return { value: REPLY.badAddressType, used: 0 };
  if (bytes.length < size + 6) return undefined;
  const host = hostText(type, bytes.subarray(4, 4 + size));
  return { value: { host, port: bytes.readUInt16BE(4 + size) }, used: size + 6 };
};

function failureCode(error: unknown): number {
  if (error instanceof Refusal) return REPLY.notAllowed;
  return error instanceof EgressError && error.status === 502 ? REPLY.unreachable : REPLY.failed;
}

export async function serveSocks(services: Services, client: Socket, signal: AbortSignal): Promise<void> {
  const read = <T>(parse: Parser<T>) => within(services.headMs, client, readOpening(client, parse));

  const methods = await read(parseMethods);
  if (!methods.includes(NO_AUTHENTICATION)) return sendOff(client, Buffer.from([SOCKS_VERSION, NO_ACCEPTABLE_METHOD]));
  client.write(Buffer.from([SOCKS_VERSION, NO_AUTHENTICATION]));

  const request = await read(parseRequest);
  if (typeof request === "number") return sendOff(client, reply(request));
  await openTunnel(services, client, signal, {
    ...request,
    established: reply(REPLY.succeeded),
    failed: (error) => reply(failureCode(error)),
  });
}
