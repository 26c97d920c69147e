import type { Socket } from "node:net";
import { type Duplex, duplexPair } from "node:stream";
import type { EgressProxy } from "../sandbox/egress/proxy.js";

/** A connection to the proxy within this process. Nothing listens, so no other program can use it. */
export function connectTo(proxy: EgressProxy): Duplex {
  const [near, far] = duplexPair();
  near.once("close", () => far.destroy());
  far.once("close", () => near.push(null));
  proxy.accept(Object.assign(far, { setNoDelay: () => far }) as Duplex as Socket);
  return near;
}
