cases:
  - name: reading a migration
    files: { "db/migrations/001.sql": "create table users ();" }
    tool: Bash
    input: { command: cat db/migrations/001.sql }
    expect: allow

  - name: editing it
    files: { "db/migrations/001.sql": "create table users ();" }
    tool: Edit
    input: { file_path: db/migrations/001.sql, old_string: users, new_string: people }
    expect: ask
    rule: paths.review

  - name: editing it from the shell
    files: { "db/migrations/001.sql": "create table users ();" }
    tool: Bash
    input: { command: sed -i s/users/people/ db/migrations/001.sql }
    expect: ask
    rule: paths.review

  - name: removing the folder above
    files: { "db/migrations/001.sql": "create table users ();" }
    tool: Bash
    input: { command: rm -r db }
    expect: ask
    rule: paths.review

  - name: writing elsewhere
    tool: Write
    input: { file_path: src/a.ts, content: "export {};" }
    expect: allow
