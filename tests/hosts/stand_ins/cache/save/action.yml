name: A stand-in for actions/cache/save
description: Copies a folder into STAND_IN_STORE.
inputs:
  path: {description: The folder.}
  key: {description: Its key.}
runs:
  using: composite
  steps:
    - shell: bash
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}"}
      run: mkdir -p "$STAND_IN_STORE" && cp -al "$FOLDER" "$STAND_IN_STORE/${KEY:?}"
