import { hash } from "node:crypto";
import { AwsClient } from "aws4fetch";
import { failure } from "./errors.js";
import { sha256 } from "./merkle.js";

export interface S3Options {
  /** s3://BUCKET/PREFIX */
  url: string;
  /** Without it, AWS itself. */
  endpoint?: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface StoredObject {
  etag: string;
  /** As `put` recorded them. An object that something else wrote has neither. */
  bytes: number;
  sha256: string | null;
  /** Empty after a HEAD. */
  text: string;
}

/** The objects under one prefix. */
export interface S3Folder {
  find(name: string, method: "GET" | "HEAD"): Promise<StoredObject | undefined>;
  /** Fails unless the object is still `replacing`, or still absent, so two archivers cannot undo each other. */
  put(name: string, content: Buffer, replacing: StoredObject | undefined): Promise<void>;
}

const RETRIES = 4;

export function objectUrl({ url, endpoint, region }: S3Options, name: string): string {
  const [, bucket, prefix = ""] = /^s3:\/\/([a-z0-9][a-z0-9.-]+)(\/.*)?$/s.exec(url) ?? [];
  const parts = `${prefix}/${name}`.split("/").filter(Boolean);
  if (bucket === undefined || parts.some((part) => part === "." || part === "..")) {
    throw new Error(`${url} is not of the form s3://BUCKET/PREFIX`);
  }
  const key = parts.map(encodeURIComponent).join("/");
  if (endpoint) return `${endpoint.replace(/\/$/, "")}/${bucket}/${key}`;
  if (!/^[a-z0-9-]+$/.test(region)) throw new Error(`${region} is not the name of a region`);
  const host = `s3.${region}.amazonaws.com`;
  // AWS's certificate does not cover a bucket name with dots in it.
  return bucket.includes(".") ? `https://${host}/${bucket}/${key}` : `https://${bucket}.${host}/${key}`;
}

export function openS3Folder(options: S3Options): S3Folder {
  const client = new AwsClient({ ...options, service: "s3", retries: RETRIES });

  async function request(name: string, init: RequestInit): Promise<{ response: Response; text: string }> {
    const url = objectUrl(options, name);
    try {
      const response = await client.fetch(url, { ...init, redirect: "manual" });
      const text = await response.text();
      if (response.ok || (response.status === 404 && init.method !== "PUT")) return { response, text };
      const said = ["Code", "Message"].map((tag) => new RegExp(`<${tag}>([^<]{1,500})`).exec(text)?.[1]);
      throw new Error([`HTTP ${response.status}`, ...said].filter(Boolean).join(": "));
    } catch (error) {
      throw failure(init.method === "PUT" ? "write" : "read", url, (error as Error).cause ?? error);
    }
  }

  return {
    async find(name, method) {
      const { response, text } = await request(name, { method, headers: { "accept-encoding": "identity" } });
      if (!response.ok) return undefined;
      const { headers } = response;
      const bytes = Number(headers.get("x-amz-meta-bytes"));
      return { etag: headers.get("etag") ?? "", bytes, sha256: headers.get("x-amz-meta-sha256"), text };
    },
    async put(name, content, replacing) {
      const digest = sha256(content);
      const headers = {
        ...(replacing ? { "if-match": replacing.etag } : { "if-none-match": "*" }),
        // A bucket with Object Lock takes no upload without it.
        "content-md5": hash("md5", content, "base64"),
        "x-amz-content-sha256": digest,
        "x-amz-meta-sha256": digest,
        "x-amz-meta-bytes": String(content.length),
      };
      await request(name, { method: "PUT", headers, body: content as BufferSource });
    },
  };
}
