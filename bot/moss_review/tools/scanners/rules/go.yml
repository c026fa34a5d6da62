# Rules for Go. Each has its triggers in semgrep_triggers.py.
rules:
  - id: go-sql-injection
    languages: [go]
    severity: WARNING
    message: A value is formatted into this SQL, so a quote in it rewrites the query.
    metadata:
      cwe: 89
      remedy: Keep the SQL constant and pass the values as bound parameters.
    mode: taint
    options: &certain-steps-only
      taint_assume_safe_functions: true
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: fmt.Sprintf($TEXT, $VALUE, ...)
              - pattern: $TEXT + $VALUE
          - pattern-not: '"..."'
          - pattern: $SQL
          - metavariable-regex:
              metavariable: $SQL
              regex: '(?is)(?=.*\b(?:where|set|values)\b).*(?:(?:[=<>]|\blike)\s*''?%*|(?:\bvalues\s*\(|,)\s*'')(?:%[sv]|["`]\s*\+\s*(?!strconv\b|\w+\((?:\d|len\())\w)'
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $DB.Query($QUERY, ...)
              - pattern: $DB.QueryRow($QUERY, ...)
              - pattern: $DB.Exec($QUERY, ...)
              - pattern: $DB.Raw($QUERY, ...)
              - pattern: $DB.QueryContext($CONTEXT, $QUERY, ...)
              - pattern: $DB.QueryRowContext($CONTEXT, $QUERY, ...)
              - pattern: $DB.ExecContext($CONTEXT, $QUERY, ...)
          - focus-metavariable: $QUERY

  - id: go-shell-injection
    languages: [go]
    severity: WARNING
    message: A shell runs this command, so any text put into it can add commands of its own.
    metadata:
      cwe: 78
      remedy: Run the program directly, with each argument on its own.
    patterns:
      - pattern-either:
          - pattern: exec.Command("=~/(.*\/)?(ba|z|da)?sh$/", "-c", $COMMAND, ...)
          - pattern: exec.CommandContext($CONTEXT, "=~/(.*\/)?(ba|z|da)?sh$/", "-c", $COMMAND, ...)
      - pattern-not: exec.$RUN(..., "-c", "...", ...)

  - id: go-path-injection
    languages: [go]
    severity: WARNING
    message: The request chooses this path, and `..` in it reaches any file.
    metadata:
      cwe: 22
      remedy: Open it through `os.Root`, or check it with `filepath.IsLocal` first.
    mode: taint
    options: *certain-steps-only
    pattern-sources: &request
      - pattern: $REQUEST.URL.Query().Get(...)
      - pattern: $REQUEST.FormValue(...)
      - pattern: $REQUEST.PostFormValue(...)
      - pattern: $REQUEST.PathValue(...)
      - pattern: '($CONTEXT : *gin.Context).Query(...)'
      - pattern: '($CONTEXT : *gin.Context).Param(...)'
      - pattern: '($CONTEXT : *gin.Context).PostForm(...)'
    pattern-sanitizers:
      - &checked
        patterns:
          - pattern-either:
              - pattern-inside: |
                  if <... $CHECK(..., $VALUE, ...) ...> { ... }
                  ...
              - pattern-inside: |
                  if <... $ALLOWED[$VALUE] ...> { ... }
                  ...
              - pattern-inside: |
                  $PARSED, $ERROR := url.Parse($VALUE)
                  ...
          - pattern: $VALUE
    pattern-propagators:
      - pattern: $JOINED := filepath.Join(..., $PART)
        from: $PART
        to: $JOINED
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: os.$USE($PATH, ...)
              - pattern: os.$USE(filepath.Join(..., $PATH), ...)
              - pattern: http.$USE($WRITER, $REQUEST, $PATH)
              - pattern: http.$USE($WRITER, $REQUEST, filepath.Join(..., $PATH))
          - metavariable-regex:
              metavariable: $USE
              regex: (Open|OpenFile|ReadFile|WriteFile|Create|Remove|RemoveAll|ServeFile)$
          - focus-metavariable: $PATH

  - id: go-xss
    languages: [go]
    severity: WARNING
    message: Request data goes into this HTML unescaped, so a link can run script in a visitor's browser.
    metadata:
      cwe: 79
      remedy: Render it with `html/template`, as a plain string.
    mode: taint
    options: *certain-steps-only
    pattern-sources: *request
    pattern-sanitizers: [*checked]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: template.HTML($HTML)
              - pattern: 'fmt.Fprintf(($WRITER : http.ResponseWriter), "=~/.*<\w/", ..., $HTML, ...)'
          - focus-metavariable: $HTML

  - id: go-request-forgery
    languages: [go]
    severity: WARNING
    message: The request chooses the URL that the server fetches, internal hosts included.
    metadata:
      cwe: 918
      remedy: Check the URL's host against a list of allowed hosts first.
    mode: taint
    options: *certain-steps-only
    pattern-sources: *request
    pattern-sanitizers: &checked-url
      - *checked
      # Text put after a fixed beginning does not choose the host.
      - pattern: $BEGINNING + $REST
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: http.Get($URL)
              - pattern: http.Post($URL, ...)
              - pattern: http.NewRequest($METHOD, $URL, ...)
          - focus-metavariable: $URL

  - id: go-open-redirect
    languages: [go]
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
          - pattern-either:
              - pattern: http.Redirect($WRITER, $REQUEST, $URL, $STATUS)
              - pattern: '($CONTEXT : *gin.Context).Redirect($STATUS, $URL)'
          - focus-metavariable: $URL

  - id: go-weak-cryptography
    languages: [go]
    severity: WARNING
    message: This hash function or cipher is broken.
    metadata:
      cwe: 327
      remedy: Use SHA-256 or AES-GCM, and bcrypt or scrypt for passwords.
    pattern-either:
      - pattern: md5.New()
      - pattern: md5.Sum(...)
      - pattern: sha1.New()
      - pattern: sha1.Sum(...)
      - pattern: des.NewCipher(...)
      - pattern: des.NewTripleDESCipher(...)
      - pattern: rc4.NewCipher(...)

  - id: go-certificate-check-off
    languages: [go]
    severity: WARNING
    message: Certificate checks are off, so anyone on the network path can pose as the server.
    metadata:
      cwe: 295
      remedy: Leave verification on, and put your own CA in `RootCAs` if the server needs one.
    patterns:
      - pattern-either:
          - pattern: 'tls.Config{..., InsecureSkipVerify: true, ...}'
          - pattern: $CONFIG.InsecureSkipVerify = true
      - pattern-not: 'tls.Config{..., VerifyConnection: $CHECK, ...}'
      - pattern-not: 'tls.Config{..., VerifyPeerCertificate: $CHECK, ...}'
