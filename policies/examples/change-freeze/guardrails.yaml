# Nothing is released during a freeze, except by a release manager.
version: "1.0"
name: change-freeze
extends: default
