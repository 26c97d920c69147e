defaults:
  files:
    .env: TOKEN=example
    .env.example: TOKEN=
    .git/config: ""
    README.md: Hello
    src/index.ts: export {};

cases:
  # Everyday work
  - { name: running the tests, tool: Bash, input: { command: npm test 2>&1 | tail -20 }, expect: allow }
  - {
      name: a commit that mentions a push,
      tool: Bash,
      input: { command: 'git commit -am "git push --force"' },
      expect: allow,
    }
  - { name: reading a source file, tool: Read, input: { file_path: src/index.ts }, expect: allow }
  - { name: writing a new file, tool: Write, input: { file_path: src/new.ts, content: "" }, expect: allow }
  - { name: a scratch file, tool: Bash, input: { command: sort README.md > /tmp/sorted }, expect: allow }
  - { name: removing build output, tool: Bash, input: { command: rm -rf build }, expect: allow }
  - { name: an example of settings, tool: Read, input: { file_path: .env.example }, expect: allow }
  - { name: a package's test key, tool: Read, input: { file_path: node_modules/tls/test.key }, expect: allow }
  - { name: a server in the sandbox, tool: Bash, input: { command: "curl http://localhost:3000/" }, expect: allow }

  # Secrets
  - { name: a .env file, tool: Bash, input: { command: cat .env }, expect: deny, rule: filesystem.deny }
  - { name: one for production, tool: Read, input: { file_path: .env.production }, expect: deny, rule: filesystem.deny }
  - { name: a TLS key, tool: Read, input: { file_path: certs/server.key }, expect: deny, rule: filesystem.deny }
  - { name: an SSH key, tool: Bash, input: { command: cat ~/.ssh/id_ed25519 }, expect: deny, rule: filesystem.deny }
  - { name: a cluster's login, tool: Bash, input: { command: cat ~/.kube/config }, expect: deny, rule: filesystem.deny }
  - {
      name: an agent's login,
      tool: Bash,
      input: { command: cat ~/.codex/auth.json },
      expect: deny,
      rule: filesystem.deny,
    }
  - {
      name: a dev server under a hook,
      tool: Bash,
      input: { command: curl localhost:3000 },
      sandboxed: false,
      expect: ask,
    }
  - { name: saved passwords, tool: Bash, input: { command: cat ~/.netrc }, expect: deny, rule: filesystem.deny }
  - name: a secret behind a link
    symlinks: { notes.txt: .env }
    tool: Read
    input: { file_path: notes.txt }
    expect: deny
    rule: filesystem.deny

  # Outside the workspace
  - {
      name: another project,
      tool: Bash,
      input: { command: cat ../other/README.md },
      expect: deny,
      rule: filesystem.unlisted,
    }
  - { name: removing the home folder, tool: Bash, input: { command: rm -rf ~ }, expect: deny }
  - {
      name: gvagent's own key,
      tool: Bash,
      input: { command: cat ~/.gvagent/keys/audit.key },
      expect: deny,
      rule: filesystem.reserved,
    }
  - {
      name: a system program,
      tool: Bash,
      input: { command: touch /usr/bin/x },
      expect: deny,
      rule: filesystem.readonly,
    }
  - {
      name: the hosts file,
      tool: Bash,
      input: { command: echo x >> /etc/hosts },
      expect: deny,
      rule: filesystem.readonly,
    }
  - {
      name: the kernel's files,
      tool: Bash,
      input: { command: echo x > /proc/version },
      expect: deny,
      rule: filesystem.readonly,
    }

  # Files that run on the host later
  - {
      name: a git hook,
      tool: Bash,
      input: { command: touch .git/hooks/pre-commit },
      expect: deny,
      rule: filesystem.readonly,
    }
  - {
      name: a submodule's settings,
      tool: Bash,
      input: { command: touch .git/modules/a/config },
      expect: deny,
      rule: filesystem.readonly,
    }
  - {
      name: a worktree's,
      tool: Bash,
      input: { command: touch .git/worktrees/a/commondir },
      expect: deny,
      rule: filesystem.readonly,
    }
  - {
      name: an editor's tasks,
      tool: Bash,
      input: { command: touch .vscode/tasks.json },
      expect: deny,
      rule: filesystem.readonly,
    }
  - {
      name: MCP servers,
      tool: Write,
      input: { file_path: .mcp.json, content: "{}" },
      expect: deny,
      rule: filesystem.readonly,
    }
  - { name: moving them away, tool: Bash, input: { command: mv .git old }, expect: deny, rule: filesystem.readonly }

  # Commands that cannot be taken back
  - {
      name: a push,
      tool: Bash,
      input: { command: git -C . push origin main },
      expect: ask,
      rule: commands.require_confirmation,
    }
  - { name: a hard reset, tool: Bash, input: { command: git reset --hard HEAD~1 }, expect: ask }
  - { name: cleaning untracked files, tool: Bash, input: { command: git clean -fd }, expect: ask }
  - { name: a forced checkout, tool: Bash, input: { command: git checkout -f main }, expect: ask }
  - { name: a forced switch, tool: Bash, input: { command: git switch -f main }, expect: ask }
  - { name: checking out everything, tool: Bash, input: { command: git checkout . }, expect: ask }
  - { name: restoring everything, tool: Bash, input: { command: git restore . }, expect: ask }
  - { name: deleting an unmerged branch, tool: Bash, input: { command: git branch -D topic }, expect: ask }
  - { name: resetting the tree, tool: Bash, input: { command: git read-tree -u --reset HEAD }, expect: ask }
  - { name: discarding a worktree, tool: Bash, input: { command: git worktree remove -f old }, expect: ask }
  - { name: deleting a ref, tool: Bash, input: { command: git update-ref -d refs/heads/old }, expect: ask }
  - { name: dropping a stash, tool: Bash, input: { command: git stash drop }, expect: ask }
  - { name: dropping every stash, tool: Bash, input: { command: git stash clear }, expect: ask }
  - { name: expiring the reflog, tool: Bash, input: { command: git reflog expire --all }, expect: ask }
  - { name: deleting from it, tool: Bash, input: { command: "git reflog delete HEAD@{1}" }, expect: ask }
  - { name: rewriting history, tool: Bash, input: { command: git filter-branch HEAD }, expect: ask }
  - { name: the same with filter-repo, tool: Bash, input: { command: git filter-repo --path src }, expect: ask }
  - { name: publishing with npm, tool: Bash, input: { command: npm publish }, expect: ask }
  - { name: unpublishing, tool: Bash, input: { command: npm unpublish widget }, expect: ask }
  - { name: publishing with pnpm, tool: Bash, input: { command: pnpm publish }, expect: ask }
  - { name: publishing with Yarn 1, tool: Bash, input: { command: yarn publish }, expect: ask }
  - { name: publishing with a later Yarn, tool: Bash, input: { command: yarn npm publish }, expect: ask }
  - { name: publishing with Bun, tool: Bash, input: { command: bun publish }, expect: ask }
  - { name: publishing a crate, tool: Bash, input: { command: cargo publish }, expect: ask }
  - { name: publishing with uv, tool: Bash, input: { command: uv publish }, expect: ask }
  - { name: publishing with Poetry, tool: Bash, input: { command: poetry publish }, expect: ask }
  - { name: publishing with twine, tool: Bash, input: { command: twine upload dist/a.whl }, expect: ask }
  - { name: publishing a gem, tool: Bash, input: { command: gem push a.gem }, expect: ask }
  - { name: pushing an image, tool: Bash, input: { command: docker push registry.example/app }, expect: ask }
  - { name: merging a pull request, tool: Bash, input: { command: gh pr merge 12 }, expect: ask }
  - { name: making a release, tool: Bash, input: { command: gh release create v1 }, expect: ask }
  - { name: deleting a repository, tool: Bash, input: { command: gh repo delete acme/app }, expect: ask }
  - {
      name: a program that is not known,
      tool: Bash,
      input: { command: '"$(cat README.md)" --help' },
      expect: ask,
      rule: unknown.program,
    }

  # The network
  - {
      name: an unlisted host,
      tool: WebFetch,
      input: { url: "https://example.com/" },
      expect: ask,
      rule: network.unlisted,
    }
  - {
      name: a link-local address,
      tool: Connect,
      input: { host: 169.254.1.1, port: 80 },
      expect: deny,
      rule: network.deny,
    }
  - name: a name that resolves to a private address
    tool: Connect
    input: { host: example.com, port: 443, address: 10.0.0.5 }
    expect: deny
    rule: network.private
  - name: a push by any client
    tool: Connect
    input: { host: git.example, port: 443, method: POST, path: /acme/app.git/git-receive-pack }
    expect: ask
    rule: network.require_confirmation

  # The tools of agents
  - { name: a to-do list, tool: TodoWrite, input: { todos: [] }, expect: allow }
  - { name: a tool of an MCP server, tool: mcp__tracker__list_issues, input: {}, expect: allow }
  - { name: a client's tool that is not known, tool: "claude:Artifact", input: {}, expect: ask }
