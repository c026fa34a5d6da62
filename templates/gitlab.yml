# Reviews merge requests. For comments, add a masked, unprotected variable GITLAB_TOKEN with the `api` scope.
spec:
  inputs:
    source:
      description: The git URL of moss-review. Unused if the image holds it.
      default: "https://github.com/FILL_IN_OWNER/moss-review.git"
    ref:
      description: Its commit, tag or branch.
      default: "main"
    image:
      description: One built from moss-review's Dockerfile, or any with git and Python 3.11 or later.
      default: python:3.13
    pipeline:
      description: The kind of pipeline that runs your tests. With `any`, keep the stage `.post`.
      options: [any, branch, merge_request]
      default: "any"
    stage:
      description: GitLab starts no pipeline for `.post` alone, so a job there can only join yours. It starts at once.
      default: ".post"
    fail-on:
      description: The least level that fails the job.
      options: [critical, warning, suggestion, never]
      default: critical
    key:
      description: Jobs with different keys keep separate comments.
      regex: ^[A-Za-z0-9_.-]{1,64}$
      default: default
    arguments:
      description: More options for `moss-review ci`, as a shell would read them.
      default: ""
---
".moss-review:$[[ inputs.key ]]":
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  needs: []
  interruptible: true
  variables:
    GIT_DEPTH: "0"
  before_script:
    - |
      n=${GIT_CONFIG_COUNT:-0}
      export GIT_CONFIG_COUNT=$((n + 1)) "GIT_CONFIG_KEY_$n=safe.directory" "GIT_CONFIG_VALUE_$n=$CI_PROJECT_DIR"
      if ! command -v moss-review >/dev/null; then
        moss="$PWD.moss-review"
        rm -rf "$moss"
        git init --quiet "$moss/source"
        git -C "$moss/source" fetch --quiet --depth=1 "$[[ inputs.source ]]" "$[[ inputs.ref ]]"
        git -C "$moss/source" checkout --quiet FETCH_HEAD
        # GitLab caches only inside the checkout, where a change could commit an install of its own.
        install="$PWD/.moss-review-install"
        if [ -n "$(git ls-files -- ':(icase).moss-review-install')" ]; then
          echo "moss-review: git tracks .moss-review-install, which is this job's own folder. Remove it." >&2
          exit 2
        fi
        wanted="$(git -C "$moss/source" rev-parse HEAD) $install $(command -v python3) $(python3 -VV) $(uname -m)"
        if [ "$(cat "$install/made-for" 2>/dev/null)" != "$wanted" ]; then
          sh "$moss/source/scripts/install" "$install"
          echo "$wanted" >"$install/made-for"
        fi
        mkdir "$moss/bin"
        ln -s "$install/bin/moss-review" "$moss/bin/"
        export PATH="$moss/bin:$PATH" HF_HOME="$install/models"
      fi
  cache:
    - key: moss-review-install
      paths: [.moss-review-install/]
      when: always
    - key: moss-review-$CI_COMMIT_REF_SLUG
      fallback_keys:
        - moss-review-$CI_DEFAULT_BRANCH
      paths: [.moss-review-cache/]
      when: always
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

"moss-review:$[[ inputs.key ]]":
  extends: ".moss-review:$[[ inputs.key ]]"
  rules:
    - if: '$CI_PIPELINE_SOURCE == "merge_request_event" && "$[[ inputs.pipeline ]]" != "branch"'
    - if: '"$[[ inputs.pipeline ]]" == "merge_request" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH'
      when: never
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
    # A request that is opened later is judged by this pipeline.
    - if: $CI_COMMIT_BRANCH && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_PROTECTED != "true"
  script:
    - >-
      moss-review ci --fail-on $[[ inputs.fail-on ]] --key "$[[ inputs.key ]]" --cache-dir .moss-review-cache
      --format codequality --output gl-code-quality-report.json $[[ inputs.arguments ]]

# The Code Quality widget shows nothing without a report from the target branch.
# That report is empty, because a review holds only what its change caused.
"moss-review-index:$[[ inputs.key ]]":
  extends: ".moss-review:$[[ inputs.key ]]"
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  allow_failure: true
  script:
    - echo '[]' >gl-code-quality-report.json
    - moss-review index --cache-dir .moss-review-cache
