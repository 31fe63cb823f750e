- id: goalgate
  name: goalgate
  description: Block a commit that breaks the architecture, or holds a test that cannot fail.
  entry: goalgate check --staged --gate commit
  language: python
  # The whole project is judged: pre-commit never names a deleted file, and one file's fault may show in another.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
