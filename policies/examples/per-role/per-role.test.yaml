cases:
  - name: anyone may run git
    principal: { user: developer, tenant: acme, roles: [] }
    tool: Bash
    input: { command: git status }
    expect: allow

  - name: only a role may run kubectl
    principal: { user: developer, tenant: acme, roles: [] }
    tool: Bash
    input: { command: kubectl get pods }
    expect: deny

  - name: an SRE may
    principal: { user: on-call, tenant: acme, roles: [sre] }
    tool: Bash
    input: { command: kubectl get pods }
    expect: allow
    rule: role.programs

  - name: but no other program with it
    principal: { user: on-call, tenant: acme, roles: [sre] }
    tool: Bash
    input: { command: "kubectl get pods; whoami" }
    expect: deny

  - name: an auditor reads
    files: { "a.txt": text }
    principal: { user: reviewer, tenant: acme, roles: [auditor] }
    tool: Read
    input: { file_path: a.txt }
    expect: allow

  - name: and does not write
    principal: { user: reviewer, tenant: acme, roles: [auditor] }
    tool: Write
    input: { file_path: a.txt, content: text }
    expect: deny
    rule: role.auditor

  - name: no role opens a secret
    principal: { user: on-call, tenant: acme, roles: [sre] }
    tool: Bash
    input: { command: cat .env }
    expect: deny
    rule: filesystem.deny
