# Infrastructure changes need approval outside office hours.
version: "1.0"
name: terraform-office-hours
extends: default
