name: A stand-in for actions/cache/restore
description: Copies a folder out of STAND_IN_STORE.
inputs:
  path: {description: The folder.}
  key: {description: The exact key.}
  restore-keys: {description: One prefix to fall back on.}
outputs:
  cache-hit: {description: Whether the exact key was found., value: "${{ steps.copy.outputs.hit }}"}
  cache-primary-key: {description: The exact key., value: "${{ inputs.key }}"}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}", PREFIX: "${{ inputs.restore-keys }}"}
      run: |
        for entry in "$STAND_IN_STORE/$KEY" "$STAND_IN_STORE/${PREFIX:-$KEY}"*; do
          [ -d "$entry" ] || continue
          mkdir -p "$FOLDER" && cp -al "$entry/." "$FOLDER"
          echo "Restored ${entry##*/}"
          [ "${entry##*/}" != "$KEY" ] || echo hit=true >>"$GITHUB_OUTPUT"
          break
        done
