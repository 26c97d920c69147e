import { isIP } from "node:net";

export interface Leaf {
  key: string;
  cert: string;
}

/** A private certificate authority. Its keys exist only in this process's memory. */
export interface Authority {
  /** The PEM that clients must trust. */
  certificate: string;
  issue(host: string): Promise<Leaf>;
}

const DAY_MS = 86_400_000;
const AUTHORITY_DAYS = 3650;
const LEAF_DAYS = 365;
/** A wildcard binding lets the client choose names without end. */
const MAX_CACHED = 256;

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

const validFor = (days: number) => ({
  notBefore: new Date(Date.now() - DAY_MS),
  notAfter: new Date(Date.now() + days * DAY_MS),
});

/** Key identifiers, key usages and critical basic constraints are what OpenSSL's strict mode, and so Python, demands. */
export async function createAuthority(): Promise<Authority> {
  // The certificate library needs this polyfill in place before it loads.
  await import("reflect-metadata");
  const x509 = await import("@peculiar/x509");
  const generateKeys = (extractable: boolean) => crypto.subtle.generateKey(ALGORITHM, extractable, ["sign", "verify"]);
  const [rootKeys, leafKeys] = await Promise.all([generateKeys(false), generateKeys(true)]);

  const root = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=gvagent sandbox CA ${crypto.randomUUID().slice(0, 8)}`,
    keys: rootKeys,
    signingAlgorithm: ALGORITHM,
    ...validFor(AUTHORITY_DAYS),
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(rootKeys.publicKey),
    ],
  });
  const key = x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", leafKeys.privateKey), "PRIVATE KEY");

  async function sign(host: string): Promise<Leaf> {
    const leaf = await x509.X509CertificateGenerator.create({
      subject: "O=gvagent sandbox",
      issuer: root.subjectName,
      publicKey: leafKeys.publicKey,
      signingKey: rootKeys.privateKey,
      signingAlgorithm: ALGORITHM,
      ...validFor(LEAF_DAYS),
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
        await x509.SubjectKeyIdentifierExtension.create(leafKeys.publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(rootKeys.publicKey),
      ],
    });
    return { key, cert: leaf.toString("pem") };
  }

  const leaves = new Map<string, Promise<Leaf>>();
  let clearedAt = Date.now();
  return {
    certificate: `${root.toString("pem")}\n`,
    issue(host) {
      if (leaves.size >= MAX_CACHED || Date.now() - clearedAt > DAY_MS) {
        leaves.clear();
        clearedAt = Date.now();
      }
      const leaf = leaves.get(host) ?? sign(host);
      leaves.set(host, leaf);
      return leaf;
    },
  };
}
