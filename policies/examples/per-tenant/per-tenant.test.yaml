cases:
  - name: a tenant's own host
    principal: { user: developer, tenant: acme, roles: [] }
    tool: Bash
    input: { command: "curl https://api.acme.example/" }
    expect: allow

  - name: another tenant's host
    principal: { user: developer, tenant: acme, roles: [] }
    tool: Bash
    input: { command: "curl https://api.globex.example/" }
    expect: deny
    rule: tenant.host

  - name: a host that only one tenant has
    principal: { user: developer, tenant: globex, roles: [] }
    tool: WebFetch
    input: { url: "https://api.github.com/" }
    expect: deny
    rule: tenant.host

  - name: an unknown tenant
    principal: { user: developer, tenant: initech, roles: [] }
    tool: Bash
    input: { command: ls }
    expect: deny
    rule: tenant.unknown
