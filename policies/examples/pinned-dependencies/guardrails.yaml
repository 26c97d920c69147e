# A new package needs an exact version, and none that is known to be unsafe.
version: "1.0"
name: pinned-dependencies
extends: default
