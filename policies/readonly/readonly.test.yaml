# Each case is a tool call and the answer that it must get. `gvagent policy test` decides them, and runs none.
cases:
  - name: looking is allowed
    tool: Bash
    input: { command: "git log --oneline | head && cat README.md" }
    expect: allow

  - name: so is a scratch file
    tool: Bash
    input: { command: "sort README.md > /tmp/sorted" }
    expect: allow

  - name: writing is denied
    tool: Write
    input: { file_path: src/new.ts, content: "" }
    expect: deny
    rule: filesystem.readonly

  - name: so is a redirection
    tool: Bash
    input: { command: "echo x > README.md" }
    expect: deny
    rule: filesystem.readonly

  - name: and removing a dependency
    tool: Bash
    input: { command: "rm -r node_modules/a" }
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
