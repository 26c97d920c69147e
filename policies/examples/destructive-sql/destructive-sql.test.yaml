cases:
  - name: a query
    tool: Bash
    input: { command: 'psql -c "SELECT * FROM dropped_calls"' }
    expect: allow

  - name: dropping a table
    tool: Bash
    input: { command: 'psql --command "DROP TABLE users"' }
    expect: ask
    rule: sql.destructive

  - name: updating every row
    tool: Bash
    input: { command: 'mysql -e "update users set admin = 1"' }
    expect: ask
    rule: sql.destructive
