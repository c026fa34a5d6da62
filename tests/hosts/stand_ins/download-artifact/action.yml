name: A stand-in for actions/download-artifact
description: Copies an artifact out of STAND_IN_STORE.
inputs:
  name: {description: The artifact.}
  path: {description: The folder to put it in.}
runs:
  using: composite
  steps:
    - shell: bash
      env: {NAME: "${{ inputs.name }}", FOLDER: "${{ inputs.path }}"}
      run: cp -r "$STAND_IN_STORE/$NAME" "$FOLDER"
