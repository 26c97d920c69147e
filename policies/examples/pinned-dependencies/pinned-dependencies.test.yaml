cases:
  - name: what the lock file names
    tool: Bash
    input: { command: npm install }
    expect: allow

  - name: an exact version
    tool: Bash
    input: { command: "npm install lodash@4.17.21" }
    expect: allow

  - name: no version
    tool: Bash
    input: { command: pnpm add zod }
    expect: ask
    rule: packages.unpinned

  - name: an unsafe version
    tool: Bash
    input: { command: "npm i -D lodash@4.17.20" }
    expect: deny
    rule: packages.vulnerable
