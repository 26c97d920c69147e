# Changes to migrations and CI workflows need approval, whichever tool makes them.
version: "1.0"
name: reviewed-paths
extends: default
