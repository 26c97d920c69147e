cases:
  - name: a forced push to main
    tool: Bash
    input: { command: git push --force origin main }
    expect: deny
    rule: git.protected-branch

  - name: the same through a refspec
    tool: Bash
    input: { command: "git push origin +HEAD:refs/heads/main" }
    expect: deny
    rule: git.protected-branch

  - name: deleting a release branch
    tool: Bash
    input: { command: "git push origin :release/2.1" }
    expect: deny
    rule: git.protected-branch

  - name: a forced push of whatever is checked out
    tool: Bash
    input: { command: git push -f }
    expect: deny
    rule: git.unnamed-branch

  - name: a forced push to a branch that is not known
    tool: Bash
    input: { command: 'git push -f origin "$(git branch --show-current)"' }
    expect: deny
    rule: git.unnamed-branch

  - name: a forced push to a topic branch only asks
    tool: Bash
    input: { command: git push --force-with-lease origin fix-typo }
    expect: ask

  - name: talking about it is fine
    tool: Bash
    input: { command: 'git commit -m "never git push --force origin main"' }
    expect: allow
