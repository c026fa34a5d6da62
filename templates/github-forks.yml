# A fork's run has a read-only token, so this workflow posts its report. Delete it if you take no forks.
name: moss-review for forks

# Nothing of the fork's is checked out or run. Its report is read as untrusted data.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [moss-review]
    types: [completed]

permissions: {}

concurrency:
  group: moss-review-forks-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}

jobs:
  post:
    name: Post the review
    if: >-
      github.event.workflow_run.event == 'pull_request'
      && github.event.workflow_run.head_repository.full_name != github.repository
      && contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # To download the report.
      contents: read
      pull-requests: write # To comment.
    steps:
      # The default branch, and only for your own comment templates.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: moss-review
          path: ${{ runner.temp }}/from-fork
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: FILL_IN_OWNER/moss-review@main
        with:
          post: ${{ runner.temp }}/from-fork/report.json
