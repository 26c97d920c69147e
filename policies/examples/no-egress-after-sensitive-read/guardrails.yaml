# Once a session has read customer data, it reaches no host.
version: "1.0"
name: no-egress-after-sensitive-read
extends: default
network:
  allow: ["api.github.com:443"]
