cases:
  - name: a plain commit
    tool: Bash
    input: { command: 'git commit -m "Explain --no-verify"' }
    expect: allow

  - name: the short option, bundled
    tool: Bash
    input: { command: git commit -nm wip }
    expect: deny
    rule: git.skip-hooks

  - name: another hooks folder
    tool: Bash
    input: { command: git -c core.hooksPath=/dev/null commit -m wip }
    expect: deny
    rule: git.skip-hooks

  - name: husky switched off
    tool: Bash
    input: { command: HUSKY=0 git commit -m wip }
    expect: deny
    rule: git.skip-hooks
