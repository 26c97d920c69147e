cases:
  - name: apply on a Tuesday at noon
    time: "2027-01-05T11:00:00Z"
    tool: Bash
    input: { command: terraform apply -auto-approve }
    expect: allow

  - name: apply that night
    time: "2027-01-05T22:00:00Z"
    tool: Bash
    input: { command: terraform -chdir=infra apply }
    expect: ask
    rule: terraform.office-hours

  - name: destroy on a Saturday
    time: "2027-01-09T11:00:00Z"
    tool: Bash
    input: { command: tofu destroy }
    expect: ask
    rule: terraform.office-hours

  - name: plan at any time
    time: "2027-01-09T11:00:00Z"
    tool: Bash
    input: { command: terraform plan }
    expect: allow
