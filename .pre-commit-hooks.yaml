- id: moss-review
  name: moss-review
  description: Reviews the commits that are about to be pushed.
  # pre-commit names the pushed commit, which need not be the one that is checked out.
  entry: sh -c 'exec moss-review --head "${PRE_COMMIT_TO_REF:-${PRE_COMMIT_LOCAL_BRANCH:-HEAD}}" "$@"' moss-review
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
