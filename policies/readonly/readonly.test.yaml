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

  # One case for each other restriction.
  - { name: production settings, tool: Bash, input: { command: cat .env.production }, expect: deny }
  - { name: a TLS key, tool: Bash, input: { command: cat certs/server.key }, expect: deny }
  - { name: an SSH key, tool: Bash, input: { command: cat ~/.ssh/id_ed25519 }, expect: deny }
  - { name: a cluster's login, tool: Bash, input: { command: cat ~/.kube/config }, expect: deny, rule: filesystem.deny }
  - {
      name: an agent's login,
      tool: Bash,
      input: { command: cat ~/.codex/auth.json },
      expect: deny,
      rule: filesystem.deny,
    }
  - {
      name: a program with no sandbox around it,
      tool: Bash,
      input: { command: git stash },
      sandboxed: false,
      expect: ask,
    }
  - { name: saved passwords, tool: Bash, input: { command: cat ~/.netrc }, expect: deny }
  - { name: a system program, tool: Bash, input: { command: touch /usr/bin/x }, expect: deny }
  - { name: the hosts file, tool: Bash, input: { command: touch /etc/hosts }, expect: deny }
  - { name: the kernel's files, tool: Bash, input: { command: touch /proc/version }, expect: deny }
  - {
      name: a link-local address,
      tool: Connect,
      input: { host: 169.254.1.1, port: 80 },
      expect: deny,
      rule: network.deny,
    }
