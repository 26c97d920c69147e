import type { ProgramEntries } from "../entry.js";

export const INTERPRETERS: ProgramEntries = {
  "sh bash dash zsh ksh mksh ash rbash fish csh tcsh": {
    syntax: ["ordered"],
    flags: "-c, -s",
    options: { text: "-o, -O", read: "--rcfile --init-file" },
    means: { "--command": "-c" },
    operands: "text guess...",
    when: { c: "text..." },
  },
  "tsx ts-node": {
    syntax: ["ordered"],
    options: {
      text: "-e --eval, -p --print, -O --compiler-options",
      guess: "-r --require, --import",
      read: "--env-file, --tsconfig, -P --project",
    },
  },
  "node nodejs": {
    syntax: ["ordered"],
    flags: "-c --check, -i --interactive, -v --version",
    options: {
      text: `-e --eval, -p --print -pe, --allow-fs-read, --allow-fs-write, --build-snapshot-config, -C --conditions,
        --cpu-prof-dir, --cpu-prof-interval, --cpu-prof-name, --diagnostic-dir, --disable-proto, --disable-warning,
        --dns-result-order, --experimental-default-type, --experimental-policy, --experimental-sea-config,
        --heap-prof-dir, --heap-prof-interval, --heap-prof-name, --heapsnapshot-near-heap-limit, --heapsnapshot-signal,
        --icu-data-dir, --input-type, --debug-port --inspect-port, --inspect-publish-uid, --max-http-header-size,
        --network-family-autoselection-attempt-timeout, --policy-integrity, --redirect-warnings,
        --report-directory --report-dir, --report-filename, --report-signal, --secure-heap, --secure-heap-min,
        --snapshot-blob, --test-concurrency, --test-name-pattern, --test-reporter, --test-reporter-destination,
        --test-shard, --test-timeout, --title, --tls-cipher-list, --tls-keylog, --trace-event-categories,
        --trace-event-file-pattern, --trace-require-module, --unhandled-rejections, --use-largepages, --v8-pool-size`,
      guess: "-r --require, --import, --loader --experimental-loader",
      read: "--env-file, --env-file-if-exists, --openssl-config",
      search: "--watch-path",
      "text?": "--inspect, --inspect-brk, --inspect-wait",
    },
    operands: "read guess...",
    when: { eval: "guess...", print: "guess...", test: "guess...", run: "guess..." },
  },
  "python pypy": {
    syntax: ["ordered"],
    options: { text: "-c, -W, -X, --check-hash-based-pycs", module: "-m" },
    operands: "read guess...",
    when: { c: "guess..." },
  },
  perl: {
    syntax: ["ordered"],
    options: { text: "-e, -E", read: "-I", "text?": "-i, -M, -m, -F, -C, -D, -V, -x" },
    operands: "read guess...",
    when: { "i e": "edit...", "i E": "edit...", "e n": "read...", "e p": "read...", e: "guess...", E: "guess..." },
  },
  ruby: {
    syntax: ["ordered"],
    options: {
      text: "-e, -E --encoding, --enable, --disable",
      guess: "-r",
      read: "-I",
      folder: "-C",
      "text?": "-i, -F, -W, -x",
      module: "-S",
    },
    operands: "read guess...",
    when: { "i e": "edit...", e: "guess..." },
  },
  php: {
    syntax: ["ordered"],
    options: {
      text: "-r --run, -d --define, -B, -R, -E, -S --server",
      read: "-f --file, -F, -c --php-ini, -z",
      search: "-t --docroot",
    },
    operands: "read guess...",
    when: { run: "guess...", file: "guess..." },
  },
  java: {
    syntax: ["single-dash", "ordered"],
    options: {
      read: "-jar",
      text: `-cp -classpath --class-path, -p --module-path, -m --module, --add-modules, --add-opens, --add-exports,
        --source`,
    },
    operands: "guess...",
  },
  deno: {
    options: { read: "-c --config, --import-map, --cert", "read?": "--env-file" },
    subcommands: {
      run: { syntax: ["ordered"], operands: "location guess..." },
      eval: { operands: "text guess..." },
      task: { operands: "text guess..." },
      test: { options: { text: "--filter" } },
      "install i add": { operands: "package..." },
      publish: {},
    },
  },
};
