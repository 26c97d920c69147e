# SQL on the command line that drops or empties a table needs approval.
version: "1.0"
name: destructive-sql
extends: default
