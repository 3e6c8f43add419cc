- id: git-paw
  name: git-paw
  description: Run the [hook] checks of git-paw before a push.
  entry: git-paw hook run
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
