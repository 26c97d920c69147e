import type { IncomingMessage } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { EgressError } from "./connection.js";
import { tokens } from "./headers.js";

const MAX_CODINGS = 3;

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** A failure or an early close on either side ends both; the reader of the result sees it. */
export const through = (source: Readable, stage: Transform): Readable => pipeline(source, stage, () => {});

export function hasBody({ statusCode, headers }: IncomingMessage, method: string): boolean {
  return method !== "HEAD" && statusCode !== 204 && statusCode !== 304 && headers["content-length"] !== "0";
}

/** The body with the codings in these headers undone. The error does not quote them: they may repeat a secret. */
export function decodedBody(response: IncomingMessage, ...headers: ("content-encoding" | "transfer-encoding")[]) {
  const codings = headers
    .flatMap((name) => tokens(response.headers[name]))
    .filter((coding) => coding !== "identity" && coding !== "chunked");
  const decoders = codings.flatMap((coding) => DECODERS.get(coding) ?? []);
  if (decoders.length < codings.length || codings.length > MAX_CODINGS) {
    throw new EgressError(502, "The response has an encoding that the proxy cannot read");
  }
  return decoders.reduceRight<Readable>((body, decoder) => through(body, decoder()), response);
}
