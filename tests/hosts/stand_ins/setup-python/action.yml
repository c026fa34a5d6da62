name: A stand-in for actions/setup-python
description: Names STAND_IN_PYTHON.
outputs:
  python-path: {description: The interpreter., value: "${{ steps.name.outputs.path }}"}
runs:
  using: composite
  steps:
    - id: name
      shell: bash
      run: echo "path=$STAND_IN_PYTHON" >>"$GITHUB_OUTPUT"
