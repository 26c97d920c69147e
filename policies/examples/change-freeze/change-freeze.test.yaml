cases:
  - name: publishing in the freeze
    time: "2026-12-24T12:00:00Z"
    tool: Bash
    input: { command: npm publish }
    expect: deny
    rule: release.freeze

  - name: a release manager is only asked
    time: "2026-12-24T12:00:00Z"
    principal: { user: releaser, tenant: acme, roles: [release-manager] }
    tool: Bash
    input: { command: npm publish }
    expect: ask

  - name: as is everyone afterwards
    time: "2027-01-05T12:00:00Z"
    tool: Bash
    input: { command: gh pr merge 12 }
    expect: ask

  - name: other work goes on
    time: "2026-12-24T12:00:00Z"
    tool: Bash
    input: { command: npm test }
    expect: allow
