export interface EnvironmentOptions {
  /** Where the proxy, or a relay to it, listens on 127.0.0.1. */
  port: number;
  /** Every root to trust: `systemRoots()` and the authority's certificate. It takes the place of the clients' own. */
  caFile?: string;
  /** A `.cjs` file that holds `NODE_PRELOAD`. Without it, Node 20's `fetch` ignores the proxy. */
  nodePreload?: string;
}

const CA_VARIABLES = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "REQUESTS_CA_BUNDLE",
  "PIP_CERT",
  "npm_config_cafile",
  "NODE_EXTRA_CA_CERTS",
  "CARGO_HTTP_CAINFO",
  "AWS_CA_BUNDLE",
];

/** The variables that send common clients to the proxy. */
export function proxyEnvironment({ port, caFile, nodePreload }: EnvironmentOptions): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  // ALL_PROXY is not SOCKS: Python's httpx refuses to start with that unless an extra package is installed.
  const proxies = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: "localhost,127.0.0.1,::1,0.0.0.0" };
  // NODE_USE_ENV_PROXY doubles the time that Node takes to start, so it is set only where there is no preload.
  const node: Record<string, string> = nodePreload
    ? { NODE_OPTIONS: `--require "${nodePreload.replace(/["\\]/g, "\\$&")}"` }
    : { NODE_USE_ENV_PROXY: "1" };
  return {
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toLowerCase(), value])),
    ...(caFile && Object.fromEntries(CA_VARIABLES.map((name) => [name, caFile]))),
    ...node,
  };
}
