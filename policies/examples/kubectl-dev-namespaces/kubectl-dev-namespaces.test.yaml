cases:
  - name: a dev namespace
    tool: Bash
    input: { command: kubectl -n dev-shop get pods }
    expect: allow

  - name: the client's version needs none
    tool: Bash
    input: { command: kubectl version --client }
    expect: allow

  - name: production
    tool: Bash
    input: { command: kubectl delete pod web --namespace=prod }
    expect: deny
    rule: kubectl.namespace

  - name: no namespace
    tool: Bash
    input: { command: kubectl get pods }
    expect: deny
    rule: kubectl.namespace

  - name: the last namespace is the one that counts
    tool: Bash
    input: { command: kubectl -n dev get secrets -n prod }
    expect: deny
    rule: kubectl.namespace

  - name: a namespace that is not known
    tool: Bash
    input: { command: 'kubectl get pods -n "$(whoami)"' }
    expect: deny
    rule: kubectl.namespace

  - name: every namespace
    tool: Bash
    input: { command: kubectl -n dev get pods -A }
    expect: deny
    rule: kubectl.cluster

  - name: deleting another namespace
    tool: Bash
    input: { command: kubectl -n dev delete ns prod }
    expect: deny
    rule: kubectl.cluster
