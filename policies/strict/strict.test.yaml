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
  - { name: a submodule's settings, tool: Bash, input: { command: touch .git/modules/a/config }, expect: deny }
  - { name: a worktree's, tool: Bash, input: { command: touch .git/worktrees/a/commondir }, expect: deny }
  - { name: an editor's tasks, tool: Bash, input: { command: touch .vscode/tasks.json }, expect: deny }
  - { name: MCP servers, tool: Bash, input: { command: touch .mcp.json }, expect: deny }
  - { name: a hard reset, tool: Bash, input: { command: git reset --hard }, expect: ask }
  - { name: cleaning up, tool: Bash, input: { command: git clean -fd }, expect: ask }
  - { name: a forced checkout, tool: Bash, input: { command: git checkout -f main }, expect: ask }
  - { name: a forced switch, tool: Bash, input: { command: git switch -f main }, expect: ask }
  - { name: discarding edits, tool: Bash, input: { command: git restore . }, expect: ask }
  - { name: deleting a branch, tool: Bash, input: { command: git branch -D topic }, expect: ask }
  - { name: resetting the tree, tool: Bash, input: { command: git read-tree -u --reset HEAD }, expect: ask }
  - { name: discarding a worktree, tool: Bash, input: { command: git worktree remove -f old }, expect: ask }
  - { name: deleting a ref, tool: Bash, input: { command: git update-ref -d refs/heads/old }, expect: ask }
  - { name: dropping a stash, tool: Bash, input: { command: git stash drop }, expect: ask }
  - { name: dropping all stashes, tool: Bash, input: { command: git stash clear }, expect: ask }
  - { name: expiring the reflog, tool: Bash, input: { command: git reflog expire --all }, expect: ask }
  - { name: editing the reflog, tool: Bash, input: { command: git reflog delete main }, expect: ask }
  - { name: rewriting history, tool: Bash, input: { command: git filter-branch HEAD }, expect: ask }
  - { name: rewriting it faster, tool: Bash, input: { command: git filter-repo }, expect: ask }
  - { name: publishing, tool: Bash, input: { command: npm publish }, expect: ask }
  - { name: unpublishing, tool: Bash, input: { command: npm unpublish widget }, expect: ask }
