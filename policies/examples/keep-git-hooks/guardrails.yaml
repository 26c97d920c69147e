# git's hooks always run.
version: "1.0"
name: keep-git-hooks
extends: default
