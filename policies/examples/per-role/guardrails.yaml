# Everyone may use the listed programs. Roles add more, and auditors change no file.
version: "1.0"
name: per-role
filesystem:
  allow: ["./**", "/tmp/**"]
  deny: ["**/.env"]
commands:
  allow: ["git:*", "ls:*", "cat:*", "grep:*", "npm:*", "node:*"]
