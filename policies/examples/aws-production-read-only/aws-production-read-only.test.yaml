cases:
  - name: listing in production
    tool: Bash
    input: { command: aws --profile prod s3 ls }
    expect: allow

  - name: deleting in production
    tool: Bash
    input: { command: "aws s3 rm s3://reports/2026.csv --profile prod" }
    expect: deny
    rule: aws.production

  - name: the profile from the environment
    tool: Bash
    input: { command: AWS_PROFILE=prod aws ec2 stop-instances }
    expect: deny
    rule: aws.production

  - name: deleting in staging
    tool: Bash
    input: { command: "aws s3 rm s3://reports/2026.csv --profile staging" }
    expect: allow
