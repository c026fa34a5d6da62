name: moss-review

on:
  pull_request:
  # Reviews nothing: it fills the caches that pull requests start from.
  push:
    branches: ["main"]

jobs:
  review:
    name: moss-review
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # Later versions need a newer Node than most runners have.
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Keep the whole URL: a bare name would be looked up on another server.
      - uses: https://github.com/FILL_IN_OWNER/moss-review@main
        with:
          fail-on: critical
