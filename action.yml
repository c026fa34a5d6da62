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
    description: The Python that runs moss-review, if it can be set up, or else the machine's. Later steps do not see it.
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
    # It has no build for many containers and self-hosted runners. The next step then takes the machine's Python.
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      continue-on-error: true
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Name the install
      id: install
      shell: sh
      env:
        OFFERED: ${{ steps.python.outputs.python-path }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        home=${MOSS_REVIEW_HOME:-$RUNNER_TEMP/moss-review}
        is_usable() { "$1" -I -c 'import sys, ssl; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
        # Outside GitHub's own images, the offered Python does not find its library by itself.
        libraries=${OFFERED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        if [ -n "$OFFERED" ] && (export LD_LIBRARY_PATH="$libraries" && is_usable "$OFFERED"); then
          python=$OFFERED
        elif python=$(command -v python3) && is_usable "$python"; then
          libraries=${LD_LIBRARY_PATH:-}
        else
          echo "::error::moss-review needs Python 3.11 or later. Put python3 on this runner or in the job's container."
          exit 2
        fi
        # A virtual environment works only at the path, and with the Python and system, that it was made for.
        digest=$({
          echo "$python $home"
          LD_LIBRARY_PATH=$libraries "$python" -VV
          cat /etc/os-release 2>/dev/null || true
          find bot templates scripts pyproject.toml requirements.lock -type f ! -name '*.pyc' -print0 |
            LC_ALL=C sort -z | xargs -0 cksum
        } | git hash-object --stdin)
        printf '%s\n' "digest=$digest" "home=$home" "python=$python" "libraries=$libraries" >>"$GITHUB_OUTPUT"

    # A server without a cache costs time, never the review.
    - id: restored
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      continue-on-error: true
      with:
        path: ${{ steps.install.outputs.home }}/install
        key: moss-review-install-${{ runner.os }}-${{ runner.arch }}-${{ steps.install.outputs.digest }}

    - name: Install
      if: steps.restored.outputs.cache-hit != 'true'
      shell: sh
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        UV_COMPILE_BYTECODE: "1"
        FOLDER: ${{ steps.install.outputs.home }}/install
      run: sh "$GITHUB_ACTION_PATH/scripts/install" "$FOLDER"

    # Saved now: a failing verdict would stop a later save, and the change's tests could alter the install.
    - if: steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      continue-on-error: true
      with:
        path: ${{ steps.install.outputs.home }}/install
        key: ${{ steps.restored.outputs.cache-primary-key }}

    - id: index
      if: inputs.post == ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      continue-on-error: true
      with:
        path: ${{ steps.install.outputs.home }}/index
        key: moss-review-index-${{ steps.install.outputs.digest }}-${{ github.sha }}
        restore-keys: moss-review-index-${{ steps.install.outputs.digest }}-

    - name: Review
      id: run
      shell: sh
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FOLDER: ${{ steps.install.outputs.home }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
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
        # In a container job the checkout belongs to another user, whom git would distrust.
        n=${GIT_CONFIG_COUNT:-0}
        export GIT_CONFIG_COUNT=$((n + 1)) "GIT_CONFIG_KEY_$n=safe.directory" "GIT_CONFIG_VALUE_$n=$(pwd -P)"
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
        done <<LINES
        $COVERAGE
        LINES
        while read -r file; do
          if [ -n "$file" ]; then set -- "$@" --sarif="$file"; fi
        done <<LINES
        $SARIF
        LINES
        while read -r file; do
          if [ -n "$file" ]; then set -- "$@" --sarif-base="$file"; fi
        done <<LINES
        $SARIF_BASE
        LINES
        if [ "$COMMENT" = false ]; then set -- "$@" --no-comment; fi
        while read -r pattern; do
          if [ -n "$pattern" ]; then set -- "$@" --paths="$pattern"; fi
        done <<LINES
        $PATHS
        LINES
        set -f
        # shellcheck disable=SC2086
        exec "$command" ci "$@" $ARGUMENTS

    # Every pull request can read what the default branch saves, and none can read another's.
    - if: github.event_name == 'push' && inputs.post == '' && steps.index.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      continue-on-error: true
      with:
        path: ${{ steps.install.outputs.home }}/index
        key: ${{ steps.index.outputs.cache-primary-key }}
