# The bot reviews its own pull requests, each with the code that it proposes.
name: moss-review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  merge_group:
  push:
    branches: [main]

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
      contents: read
      pull-requests: write # To comment.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # actionlint does not know the newer `$/`.
      - uses: ./ # zizmor: ignore[self-repository]
