- id: moot-review
  name: moot review
  description: AI models review what the commit would record, and try to refute each other.
  entry: moot review --staged
  language: python
  # moot asks git what is staged. A commit that only deletes files has no names to pass, and is reviewed too.
  pass_filenames: false
  always_run: true
  # Findings below the gate, and warnings, are worth reading even when the commit goes through.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
