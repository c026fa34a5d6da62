name: moss-review
description: Shows what a pull request does to the rest of the repository, in one comment.
branding:
  icon: git-pull-request
  color: green

inputs:
  fail-on:
    description: The least level that fails the job. One of critical, warning, suggestion and never.
    default: critical
  only:
    description: Run only these checks or rules, separated by commas.
    default: ""
  skip:
    description: Leave out these checks or rules.
    default: ""
  coverage:
    description: Coverage files for the pull request's head, one a line.
    default: ""
  sarif:
    description: Other tools' results for the pull request's head, as SARIF files, one a line.
    default: ""
  sarif-base:
    description: The same tools' results for the merge base. Then only new results count, in any file.
    default: ""
  key:
    description: Jobs with different keys keep separate comments.
    default: default
  paths:
    description: Report only what concerns these files. Patterns as in .gitignore, one to a line.
    default: ""
  comment:
    description: Set to false to give the verdict, job summary and annotations, and post nothing.
    default: "true"
  arguments:
    description: More options for `moss-review ci`, separated by white space.
    default: ""
  post:
    description: Post this saved report and review nothing. For a workflow_run job.
    default: ""
  token:
    description: The token that fetches and comments.
    default: ${{ github.token }}
  python-version:
    description: The Python that runs moss-review. Later steps do not see it.
    default: "3.13"

outputs:
  verdict:
    description: passed, failed or incomplete.
    value: ${{ steps.run.outputs.verdict }}
  critical:
    description: The number of critical findings.
    value: ${{ steps.run.outputs.critical }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.run.outputs.warnings }}
  suggestions:
    description: The number of suggestions.
    value: ${{ steps.run.outputs.suggestions }}
  posted:
    description: true if the pull request now shows this review.
    value: ${{ steps.run.outputs.posted }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Name the install
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        home=${MOSS_REVIEW_HOME:-$RUNNER_TEMP/moss-review}
        # A virtual environment works only at the path, and with the Python, that it was made for.
        digest=$({
          echo "$PYTHON $home"
          find bot templates scripts/install pyproject.toml requirements.lock -type f ! -name '*.pyc' -print0 |
            LC_ALL=C sort -z | xargs -0 cksum
        } | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
        echo "home=$home" >>"$GITHUB_OUTPUT"

    - id: restored
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.home }}/install
        key: moss-review-install-${{ runner.os }}-${{ runner.arch }}-${{ steps.install.outputs.digest }}

    - name: Install
      if: steps.restored.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        FOLDER: ${{ steps.install.outputs.home }}/install
      run: sh "$GITHUB_ACTION_PATH/scripts/install" "$FOLDER"

    # Saved now: a failing verdict would stop a later save, and the change's tests could alter the install.
    - if: steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.home }}/install
        key: ${{ steps.restored.outputs.cache-primary-key }}

    - id: index
      if: inputs.post == ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.home }}/index
        key: moss-review-index-${{ steps.install.outputs.digest }}-${{ github.sha }}
        restore-keys: moss-review-index-${{ steps.install.outputs.digest }}-

    - name: Review
      id: run
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FOLDER: ${{ steps.install.outputs.home }}
        HF_HOME: ${{ steps.install.outputs.home }}/install/models
        FAIL_ON: ${{ inputs.fail-on }}
        ONLY: ${{ inputs.only }}
        SKIP: ${{ inputs.skip }}
        COVERAGE: ${{ inputs.coverage }}
        SARIF: ${{ inputs.sarif }}
        SARIF_BASE: ${{ inputs.sarif-base }}
        KEY: ${{ inputs.key }}
        PATHS: ${{ inputs.paths }}
        COMMENT: ${{ inputs.comment }}
        ARGUMENTS: ${{ inputs.arguments }}
        POST: ${{ inputs.post }}
      run: |
        command="$FOLDER/install/bin/moss-review"
        if [ -n "$POST" ]; then
          exec "$command" post --key="$KEY" -- "$POST"
        elif [ "$GITHUB_EVENT_NAME" = push ]; then
          exec "$command" index --cache-dir="$FOLDER/index"
        fi
        set -- --fail-on="$FAIL_ON" --key="$KEY" --cache-dir="$FOLDER/index"
        set -- "$@" --report="$(mktemp -d "$FOLDER/report.XXXXXX")/report.json"
        if [ -n "$ONLY" ]; then set -- "$@" --only="$ONLY"; fi
        if [ -n "$SKIP" ]; then set -- "$@" --skip="$SKIP"; fi
        while read -r file; do
          if [ -n "$file" ]; then set -- "$@" --coverage="$file"; fi
        done <<<"$COVERAGE"
        while read -r file; do
          if [ -n "$file" ]; then set -- "$@" --sarif="$file"; fi
        done <<<"$SARIF"
        while read -r file; do
          if [ -n "$file" ]; then set -- "$@" --sarif-base="$file"; fi
        done <<<"$SARIF_BASE"
        if [ "$COMMENT" = false ]; then set -- "$@" --no-comment; fi
        while read -r pattern; do
          if [ -n "$pattern" ]; then set -- "$@" --paths="$pattern"; fi
        done <<<"$PATHS"
        set -f
        # shellcheck disable=SC2086
        exec "$command" ci "$@" $ARGUMENTS

    # Every pull request can read what the default branch saves, and none can read another's.
    - if: github.event_name == 'push' && inputs.post == '' && steps.index.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.home }}/index
        key: ${{ steps.index.outputs.cache-primary-key }}
