# GitHub runs this from .github/workflows at the top of the repository.
name: gvagent policy
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    env:
      POLICY: . # the policy's folder within the repository
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: open-policy-agent/setup-opa@v2
        if: hashFiles('**/*.rego') != ''
        with:
          version: 1.17.0
      - run: npm install --global gvagent@VERSION
      - run: gvagent policy test --format github -- "$POLICY"
