import { readFile } from "node:fs/promises";

/** Debian and Arch, Fedora, openSUSE, then Alpine and macOS. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** The result is shown to the sandbox, and a PEM file may hold a private key too. */
async function certificatesIn(path: string | undefined): Promise<string[]> {
  const text = path ? await readFile(path, "latin1").catch(() => "") : "";
  return text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
}

/** The certificates that this machine trusts, as PEM: its bundle (or else Node's own) and NODE_EXTRA_CA_CERTS. */
export async function systemRoots(env: Record<string, string | undefined>): Promise<string> {
  let roots: readonly string[] = [];
  for (const path of [env.SSL_CERT_FILE, ...BUNDLES]) {
    if (roots.length === 0) roots = await certificatesIn(path);
  }
  if (roots.length === 0) roots = (await import("node:tls")).rootCertificates;
  return `${[...new Set([...roots, ...(await certificatesIn(env.NODE_EXTRA_CA_CERTS))])].join("\n")}\n`;
}
