# Each case is a tool call and the answer that it must get. `gvagent policy test` decides them, and runs none.
cases:
  - name: listed programs run
    tool: Bash
    input: { command: "git status && npm test | tail -20" }
    expect: allow

  - name: the workspace can be written
    tool: Write
    input: { file_path: src/new.ts, content: "" }
    expect: allow

  - name: an unlisted program is denied
    tool: Bash
    input: { command: "nc -l 4000" }
    expect: deny
    rule: commands.unlisted

  - name: even behind a wrapper
    tool: Bash
    input: { command: "timeout 5 nc -l 4000" }
    expect: deny
    rule: commands.unlisted

  - name: a push asks
    tool: Bash
    input: { command: "git push origin topic" }
    expect: ask
    rule: commands.require_confirmation

  - name: a forced push is denied
    tool: Bash
    input: { command: "git push -f origin main" }
    expect: deny
    rule: commands.deny

  - name: git hooks are read-only
    tool: Bash
    input: { command: "touch .git/hooks/pre-commit" }
    expect: deny
    rule: filesystem.readonly

  - name: secrets are denied
    tool: Bash
    input: { command: "cat .env" }
    expect: deny
    rule: filesystem.deny

  - name: so is another project
    tool: Bash
    input: { command: "cat ../other/README.md" }
    expect: deny
    rule: filesystem.unlisted

  - name: an unlisted host is denied
    tool: WebFetch
    input: { url: "https://unlisted.example/" }
    expect: deny
    rule: network.unlisted
