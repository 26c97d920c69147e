# Containers get none of the host's privileges or namespaces.
version: "1.0"
name: confined-containers
extends: default
