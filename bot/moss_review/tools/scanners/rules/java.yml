# Rules for Java. Each has its triggers in semgrep_triggers.py.
rules:
  - id: java-sql-injection
    languages: [java]
    severity: WARNING
    message: A value is formatted into this SQL, so a quote in it rewrites the query.
    metadata:
      cwe: 89
      remedy: Keep the SQL constant and set the values on a `PreparedStatement`.
    mode: taint
    options: &certain-steps-only
      taint_assume_safe_functions: true
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: String.format($TEXT, $VALUE, ...)
              - pattern: $TEXT + $VALUE
          - pattern-not: '"..."'
          - pattern-not: $TEXT + (int $NUMBER)
          - pattern-not: $TEXT + (long $NUMBER)
          - pattern: $SQL
          - metavariable-regex:
              metavariable: $SQL
              regex: '(?is)(?=.*\b(?:where|set|values)\b).*(?:(?:[=<>]|\blike)\s*''?%*|(?:\bvalues\s*\(|,)\s*'')(?:%s|"\s*\+\s*(?-i:[a-z]))'
    pattern-sinks:
      - patterns:
          - pattern: $DB.$RUN($QUERY, ...)
          - metavariable-regex:
              metavariable: $RUN
              regex: (execute(Query|Update)?|prepareStatement|create(Native)?Query|query(For\w+)?|update)$
          - focus-metavariable: $QUERY

  - id: java-shell-injection
    languages: [java]
    severity: WARNING
    message: This command is built from text, so a value can add arguments or commands of its own.
    metadata:
      cwe: 78
      remedy: Give `ProcessBuilder` the program and each argument on its own, with no shell.
    mode: taint
    options: *certain-steps-only
    pattern-sources:
      - &request
        pattern-either:
          - pattern: $REQUEST.getParameter(...)
          - pattern: (HttpServletRequest $REQUEST).getHeader(...)
          - patterns:
              - pattern-either:
                  - pattern-inside: $TYPE $METHOD(..., @$BINDING(...) String $PARAMETER, ...) { ... }
                  - pattern-inside: $TYPE $METHOD(..., @$BINDING String $PARAMETER, ...) { ... }
              - metavariable-regex:
                  metavariable: $BINDING
                  regex: (RequestParam|PathVariable|RequestHeader|QueryParam|PathParam)$
              - focus-metavariable: $PARAMETER
      - patterns:
          - pattern: $TEXT + $VALUE
          - pattern-not: '"..."'
    pattern-sanitizers: &checked
      - patterns:
          - pattern-either:
              - pattern-inside: |
                  if (<... $OWNER.$CHECK(..., $VALUE, ...) ...>) { ... }
                  ...
              - pattern-inside: |
                  if (<... $VALUE.$CHECK($ARGUMENT) ...>) { ... }
                  ...
          - pattern: $VALUE
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: Runtime.getRuntime().exec($COMMAND, ...)
                  - pattern-not: Runtime.getRuntime().exec(new String[] {...}, ...)
              - pattern: new ProcessBuilder("=~/(.*\/)?(ba|z|da)?sh$/", "-c", $COMMAND, ...)
          - focus-metavariable: $COMMAND

  - id: java-path-injection
    languages: [java]
    severity: WARNING
    message: The request chooses this path, and `..` in it reaches any file.
    metadata:
      cwe: 22
      remedy: Normalise the path, and check that it still starts with the intended folder.
    mode: taint
    options: *certain-steps-only
    pattern-sources: [*request]
    pattern-sanitizers: *checked
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: new File(..., $PATH)
              - pattern: new FileInputStream($PATH)
              - pattern: new FileOutputStream($PATH, ...)
              - pattern: new FileReader($PATH, ...)
              - pattern: Paths.get(..., $PATH)
              - pattern: Path.of(..., $PATH)
          - pattern-not-inside: |
              $TYPE $FILE = $VALUE;
              ...
              if (<... $CHECKED.startsWith(...) ...>) { ... }
          - focus-metavariable: $PATH

  - id: java-open-redirect
    languages: [java]
    severity: WARNING
    message: The request chooses where this redirect leads, so a link to your site can end on any other.
    metadata:
      cwe: 601
      remedy: Redirect to a fixed route, or check the URL's host first.
    mode: taint
    options: *certain-steps-only
    pattern-sources: [*request]
    pattern-sanitizers: *checked
    pattern-sinks:
      - patterns:
          - pattern: $RESPONSE.sendRedirect($URL)
          - pattern-not: $RESPONSE.sendRedirect($BEGINNING + $REST)
          - focus-metavariable: $URL

  - id: java-unsafe-deserialisation
    languages: [java]
    severity: WARNING
    message: Java's own deserialisation builds whatever objects the data names, and some run code.
    metadata:
      cwe: 502
      remedy: Use JSON, or set an `ObjectInputFilter` that allows only the expected classes.
    patterns:
      - pattern-either:
          - pattern: new ObjectInputStream(...)
          - pattern: new XMLDecoder(...)
      - pattern-not-inside: |
          $TYPE $STREAM = new ObjectInputStream(...);
          ...
          $STREAM.setObjectInputFilter(...);

  - id: java-weak-cryptography
    languages: [java]
    severity: WARNING
    message: This hash function, cipher or mode is broken.
    metadata:
      cwe: 327
      remedy: Use SHA-256 or `AES/GCM/NoPadding`.
    pattern-either:
      - pattern: MessageDigest.getInstance("=~/(?i)^(MD[25]|SHA-?1?)$/", ...)
      - pattern: Cipher.getInstance("=~/(?i)^(AES$|AES\/ECB|DES|RC[24]|Blowfish)/", ...)

  - id: java-certificate-check-off
    languages: [java]
    severity: WARNING
    message: Certificate checks are off, so anyone on the network path can pose as the server.
    metadata:
      cwe: 295
      remedy: Keep the default checks, and add your own CA to a trust store if the server needs one.
    pattern-either:
      - pattern: void checkServerTrusted(...) {}
      - pattern: $CLIENT.setHostnameVerifier(($HOST, $SESSION) -> true)
      - pattern: $CLIENT.setDefaultHostnameVerifier(($HOST, $SESSION) -> true)
      - pattern: $CLIENT.hostnameVerifier(($HOST, $SESSION) -> true)
      - pattern: NoopHostnameVerifier.INSTANCE
