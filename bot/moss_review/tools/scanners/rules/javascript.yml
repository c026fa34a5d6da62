# Rules for JavaScript and TypeScript. Each has its triggers in semgrep_triggers.py.
rules:
  - id: js-sql-injection
    languages: &languages [javascript, typescript]
    severity: WARNING
    message: Request data becomes part of this SQL, so a quote in it rewrites the query.
    metadata:
      cwe: 89
      remedy: Keep the SQL constant and pass the values as bound parameters.
    mode: taint
    options: &certain-steps-only
      taint_assume_safe_functions: true
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources: &request
      - patterns:
          - pattern-either:
              - pattern: $REQUEST.query
              - pattern: $REQUEST.body
              - pattern: $REQUEST.params
              - pattern: $REQUEST.cookies
              - pattern: $REQUEST.query(...)
              - pattern: $REQUEST.param(...)
          - metavariable-regex:
              metavariable: $REQUEST
              regex: (\w+\.)?(req|request)$
    pattern-sanitizers: &checked
      - patterns:
          - pattern-either:
              - pattern-inside: |
                  if (<... !$CHECK(..., $VALUE, ...) ...>) { ... }
                  ...
              - pattern-inside: |
                  if (<... !$VALUE.startsWith(...) ...>) { ... }
                  ...
              - pattern-inside: if (<... $CHECK(..., $VALUE, ...) ...>) { ... }
              - pattern-inside: '$CHECK(..., $VALUE, ...) ? $YES : $NO'
          - pattern: $VALUE
      - pattern: $TAG`...`
    pattern-sinks:
      - patterns:
          - pattern: $DB.$RUN($QUERY, ...)
          - metavariable-regex:
              metavariable: $RUN
              regex: (query|execute|exec|raw|prepare|all|run|\$(query|execute)RawUnsafe)$
          - metavariable-regex:
              metavariable: $DB
              regex: '(?i).*(db|database|pool|client|conn|connection|knex|sequelize|prisma|sql|tx|trx|manager)$'
          - pattern-not: $DB.$RUN({...}, ...)
          - focus-metavariable: $QUERY

  - id: js-shell-injection
    languages: *languages
    severity: WARNING
    message: A shell runs this command, so any text put into it can add commands of its own.
    metadata:
      cwe: 78
      remedy: Use `execFile` or `spawn`, with each argument on its own.
    mode: taint
    options: *certain-steps-only
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern-inside: function $FUNCTION(..., $PARAMETER, ...) { ... }
              - pattern-inside: (..., $PARAMETER, ...) => { ... }
          - focus-metavariable: $PARAMETER
    pattern-sanitizers: *checked
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: child_process.$RUN($COMMAND, ...)
              - pattern: require("child_process").$RUN($COMMAND, ...)
              - patterns:
                  - pattern-either:
                      - pattern-inside: |
                          import { $RUN } from "$MODULE"
                          ...
                      - pattern-inside: |
                          const { $RUN } = require("$MODULE")
                          ...
                  - metavariable-regex: &child-process
                      metavariable: $MODULE
                      regex: (node:)?child_process$
                  - pattern: $RUN($COMMAND, ...)
              - patterns:
                  - pattern-either:
                      - pattern-inside: |
                          import * as $ALIAS from "$MODULE"
                          ...
                      - pattern-inside: |
                          import $ALIAS from "$MODULE"
                          ...
                      - pattern-inside: |
                          const $ALIAS = require("$MODULE")
                          ...
                  - metavariable-regex: *child-process
                  - pattern: $ALIAS.$RUN($COMMAND, ...)
          - metavariable-regex:
              metavariable: $RUN
              regex: exec(Sync)?$
          - focus-metavariable: $COMMAND

  - id: js-code-injection
    languages: *languages
    severity: WARNING
    message: This runs text that is not constant as code.
    metadata:
      cwe: 95
      remedy: Parse the text with `JSON.parse`, or look the action up in a table.
    patterns:
      - pattern-either:
          - pattern: eval($TEXT)
          - pattern: new Function(..., $TEXT)
      - pattern-not: eval("...")
      - pattern-not: new Function(..., "...")

  - id: js-xss
    languages: *languages
    severity: WARNING
    message: Request data goes into this HTML unescaped, so a link can run script in a visitor's browser.
    metadata:
      cwe: 79
      remedy: Render a template that escapes, or escape the value.
    mode: taint
    options: *certain-steps-only
    pattern-sources: *request
    pattern-sanitizers: *checked
    pattern-sinks:
      - patterns:
          - pattern: $RESPONSE.$SEND($BODY, ...)
          - metavariable-regex:
              metavariable: $SEND
              regex: (send|write|end|html)$
          - metavariable-regex:
              metavariable: $RESPONSE
              regex: (res|response|reply|c)\b
          - metavariable-regex:
              metavariable: $BODY
              regex: '["''`]'
          - focus-metavariable: $BODY

  - id: js-dom-xss
    languages: *languages
    severity: WARNING
    message: Part of the page's URL is written into it as HTML, so a link can run script.
    metadata:
      cwe: 79
      remedy: Assign to `textContent`, or sanitise the HTML first.
    mode: taint
    options: *certain-steps-only
    pattern-sources:
      - pattern: location.hash
      - pattern: window.location.hash
      - pattern: decodeURIComponent(<... location ...>)
      - pattern: new URLSearchParams(...).get(...)
      - patterns:
          - pattern-inside: |
              $PARAMETERS = new URLSearchParams(...)
              ...
          - pattern: $PARAMETERS.get(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $ELEMENT.innerHTML = $HTML
              - pattern: $ELEMENT.outerHTML = $HTML
              - pattern: $ELEMENT.insertAdjacentHTML($WHERE, $HTML)
              - pattern: document.write($HTML)
          - focus-metavariable: $HTML

  - id: js-path-injection
    languages: *languages
    severity: WARNING
    message: The request chooses this path, and `..` in it reaches any file.
    metadata:
      cwe: 22
      remedy: Keep only the name's last part with `path.basename`, or give `sendFile` a `root`.
    mode: taint
    options: *certain-steps-only
    pattern-sources: *request
    pattern-sanitizers: *checked
    pattern-propagators:
      - pattern: $JOINED = path.$JOIN(..., $PART)
        from: $PART
        to: $JOINED
        by-side-effect: true
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $FILES.$USE($PATH, ...)
              - pattern: $FILES.$USE(path.join(..., $PATH), ...)
          - pattern-not: '$FILES.sendFile($NAME, {..., root: $ROOT, ...}, ...)'
          - metavariable-regex:
              metavariable: $USE
              regex: ((read|write|append|send)File|create(Read|Write)Stream|unlink)(Sync)?$
          - focus-metavariable: $PATH

  - id: js-request-forgery
    languages: *languages
    severity: WARNING
    message: The request chooses the URL that the server fetches, internal hosts included.
    metadata:
      cwe: 918
      remedy: Check the URL's host against a list of allowed hosts first.
    mode: taint
    options: *certain-steps-only
    pattern-sources: *request
    pattern-sanitizers: &checked-url
      - patterns:
          - pattern-either:
              - pattern-inside: |
                  if (<... $CHECK(..., <... $VALUE ...>, ...) ...>) { ... }
                  ...
              - pattern-inside: |
                  if (<... $VALUE.startsWith(...) ...>) { ... }
                  ...
              - pattern-inside: |
                  $PARSED = new URL($VALUE, ...)
                  ...
              - pattern-inside: '$CHECK(..., $VALUE, ...) ? $YES : $NO'
          - pattern: $VALUE
      # Text put after a fixed beginning does not choose the host.
      - pattern: $BEGINNING + $REST
      - pattern: '`...${$REST}...`'
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: fetch($URL, ...)
              - pattern: axios.get($URL, ...)
              - pattern: axios.post($URL, ...)
          - focus-metavariable: $URL

  - id: js-open-redirect
    languages: *languages
    severity: WARNING
    message: The request chooses where this redirect leads, so a link to your site can end on any other.
    metadata:
      cwe: 601
      remedy: Redirect to a fixed route, or check the URL's host first.
    mode: taint
    options: *certain-steps-only
    pattern-sources: *request
    pattern-sanitizers: *checked-url
    pattern-sinks:
      - patterns:
          - pattern: $RESPONSE.redirect(..., $URL, ...)
          - focus-metavariable: $URL

  - id: js-weak-hash
    languages: *languages
    severity: WARNING
    message: 'This hash function is broken: collisions can be made, and passwords recovered.'
    metadata:
      cwe: 328
      remedy: Use SHA-256, or scrypt for passwords.
    pattern-either:
      - pattern: $CRYPTO.createHash("=~/(?i)^(md[45]|sha-?1)$/")
      - pattern: createHash("=~/(?i)^(md[45]|sha-?1)$/")

  - id: js-guessable-secret
    languages: *languages
    severity: WARNING
    message: This secret comes from `Math.random`, whose next values can be worked out from earlier ones.
    metadata:
      cwe: 338
      remedy: Use `crypto.randomUUID` or `crypto.getRandomValues`.
    patterns:
      - pattern: Math.random()
      - pattern-either:
          - pattern-inside: $NAME = $VALUE
          - pattern-inside: function $NAME(...) { ... }
      - metavariable-regex:
          metavariable: $NAME
          regex: (?i).*(token|password|secret|salt|nonce|otp|apikey|sessionid)$

  - id: js-certificate-check-off
    languages: *languages
    severity: WARNING
    message: Certificate checks are off, so anyone on the network path can pose as the server.
    metadata:
      cwe: 295
      remedy: Leave verification on, and pass your own CA as `ca` if the server needs one.
    pattern-either:
      - patterns:
          - pattern: '({..., rejectUnauthorized: $OFF, ...})'
          - metavariable-regex: {metavariable: $OFF, regex: false$}
          - focus-metavariable: $OFF
      - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"
      - pattern: process.env["NODE_TLS_REJECT_UNAUTHORIZED"] = "0"
      - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = 0

  - id: js-unverified-jwt
    languages: *languages
    severity: WARNING
    message: This accepts a token with no signature, so anyone can write its claims.
    metadata:
      cwe: 347
      remedy: Take `none` out of the algorithms.
    pattern: '$JWT.verify($TOKEN, $KEY, {..., algorithms: [..., "none", ...], ...}, ...)'
