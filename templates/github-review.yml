name: moss-review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  merge_group:
  # Reviews nothing: it fills the caches that pull requests start from.
  push:
    branches: ["main"]

permissions: {}

concurrency:
  group: moss-review-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    name: moss-review
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # With `write`, the thread of a fixed finding is also resolved.
      pull-requests: write # To comment.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: review
        uses: FILL_IN_OWNER/moss-review@main
        with:
          fail-on: critical
      - name: Hand a fork's report to the workflow that can post it
        if: ${{ !cancelled() && steps.review.outputs.report && github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: moss-review
          path: ${{ steps.review.outputs.report }}
          retention-days: 1
          overwrite: true
