# With a production profile, the AWS command line only looks.
version: "1.0"
name: aws-production-read-only
extends: default
