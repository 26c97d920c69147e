cases:
  - name: a plain container
    tool: Bash
    input: { command: docker run --rm alpine ls }
    expect: allow

  - name: a privileged one
    tool: Bash
    input: { command: docker run --privileged alpine ls }
    expect: deny
    rule: docker.host-access

  - name: the host's network
    tool: Bash
    input: { command: docker container run --network=host alpine ls }
    expect: deny
    rule: docker.host-access

  - name: options that are not known
    tool: Bash
    input: { command: "docker run $(whoami) alpine" }
    expect: ask
    rule: docker.unknown-option
