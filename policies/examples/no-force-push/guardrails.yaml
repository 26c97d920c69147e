# Nobody force-pushes to, or deletes, main or a release branch. Other pushes ask, as in the default policy.
version: "1.0"
name: no-force-push
extends: default
