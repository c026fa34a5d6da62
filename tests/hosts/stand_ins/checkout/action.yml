name: A stand-in for actions/checkout
description: Fetches the one commit GITHUB_SHA from STAND_IN_ORIGIN.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        git init --quiet
        git remote add origin "$STAND_IN_ORIGIN"
        git fetch --quiet --depth=1 origin "$GITHUB_SHA"
        git checkout --quiet "$GITHUB_SHA"
        [ -z "${STAND_IN_OWNER:-}" ] || [ "$(id -u)" != 0 ] || chown --recursive "$STAND_IN_OWNER" .
