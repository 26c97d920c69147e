# kubectl works only in namespaces named dev or dev-*, and must say which.
version: "1.0"
name: kubectl-dev-namespaces
extends: default
