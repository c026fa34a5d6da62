name: A stand-in for actions/upload-artifact
description: Copies a file into STAND_IN_STORE.
inputs:
  name: {description: The artifact.}
  path: {description: The file.}
runs:
  using: composite
  steps:
    - shell: bash
      env: {NAME: "${{ inputs.name }}", FILE: "${{ inputs.path }}"}
      run: mkdir -p "$STAND_IN_STORE/$NAME" && cp "$FILE" "$STAND_IN_STORE/$NAME/"
