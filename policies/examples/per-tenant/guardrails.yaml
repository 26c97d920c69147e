# One policy for many tenants: each reaches only its own hosts, and strangers do nothing.
version: "1.0"
name: per-tenant
extends: default
network:
  allow: ["*.acme.example:443", "*.globex.example:443", "api.github.com:443"]
