# Rules for GitHub workflows and actions. Each has its triggers in semgrep_triggers.py.
rules:
  - id: workflow-script-injection
    languages: [yaml]
    severity: CRITICAL
    message: Text that an outsider writes is pasted into this script before it runs, so it can add commands.
    paths: &workflows
      include: [".github/workflows/*", action.yml, action.yaml]
    metadata:
      cwe: 78
      remedy: Pass the value through `env`, and read it in the script as a quoted variable.
    patterns:
      - &script
        pattern-either:
          - pattern-inside: 'run: $SCRIPT'
          - patterns:
              - pattern-inside: 'script: $SCRIPT'
              - pattern-inside: |
                  uses: $ACTION
                  ...
              - metavariable-regex: {metavariable: $ACTION, regex: '["'']?actions/github-script'}
      # Only an expression whose result is the text itself: a comparison or `contains` gives a boolean.
      - pattern-regex: '\$\{\{\s*(?:[\w.]+\s*\|\|\s*)*(?:toJSON\(\s*)?github\.event\.(?:(?:issue|pull_request|discussion)\.(?:title|body)|(?:comment|review|review_comment)\.body|(?:workflow_run\.)?(?:head_commit|commits\[\d+\])\.(?:message|author\.(?:name|email))|workflow_run\.display_title)\s*(?:\)\s*)?(?:\|\|[^}]*)?\}\}'

  - id: workflow-branch-name-injection
    languages: [yaml]
    severity: WARNING
    message: A fork chooses this branch name, which may hold `$(...)`, and it is pasted into the script.
    paths: *workflows
    metadata:
      cwe: 78
      remedy: Pass the value through `env`, and read it in the script as a quoted variable.
    patterns:
      - *script
      - pattern-regex: '\$\{\{\s*github\.(?:head_ref|event\.pull_request\.head\.(?:ref|label)|event\.workflow_run\.head_branch)\s*(?:\|\|[^}]*)?\}\}'
