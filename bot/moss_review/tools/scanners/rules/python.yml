# Rules for what bandit lacks. Each has its triggers in semgrep_triggers.py.
rules:
  - id: python-sql-injection
    languages: [python]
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
    # Only a value in the place of a value counts: a table's name cannot be bound, and is seldom input.
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: f"...{$VALUE}..."
              - pattern: '"...".format(...)'
          - pattern: $SQL
          - metavariable-regex:
              metavariable: $SQL
              regex: '(?is)(?=.*\b(?:where|set|values)\b).*(?:(?:[=<>]|\blike)\s*''?%*|[(,]\s*'')\{'
      - patterns:
          - pattern: $SQL % $VALUE
          - metavariable-regex:
              metavariable: $SQL
              regex: '(?is)(?=.*\b(?:where|set|values)\b).*(?:(?:[=<>]|\blike)\s*''?(?:%%)?|[(,]\s*'')%[s(]'
      - patterns:
          - pattern: $SQL + $VALUE
          - pattern-not: $SQL + "..."
          - metavariable-regex:
              metavariable: $SQL
              regex: '(?is)(?=.*\b(?:where|set|values)\b).*(?:(?:[=<>]|\blike)\s*''?%?|[(,]\s*'')["'']+$'
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $DB.$RUN($QUERY, ...)
                  - metavariable-regex:
                      metavariable: $RUN
                      regex: (execute(many|script)?|exec_driver_sql|raw|read_sql(_query)?|fetch(row|val)?)$
              - pattern: sqlalchemy.text($QUERY)
          - focus-metavariable: $QUERY

  - id: python-shell-injection
    languages: [python]
    severity: WARNING
    message: A shell runs this command, so any text put into it can add commands of its own.
    metadata:
      cwe: 78
      remedy: Run the program directly, with each argument on its own.
    pattern-either:
      - patterns:
          - pattern: asyncio.create_subprocess_shell($COMMAND, ...)
          - pattern-not: asyncio.create_subprocess_shell("...", ...)
      - patterns:
          - pattern: subprocess.$RUN(["=~/(.*\/)?(ba|z|da)?sh$/", "-c", $COMMAND, ...], ...)
          - pattern-not: subprocess.$RUN([$SHELL, "-c", "...", ...], ...)

  - id: python-template-injection
    languages: [python]
    severity: WARNING
    message: This template is built from a value, and template syntax in that value runs on the server.
    metadata:
      cwe: 1336
      remedy: Keep the template constant and pass the value to it as a variable.
    mode: taint
    options: *certain-steps-only
    pattern-sources:
      - &request
        patterns:
          - pattern-either:
              - pattern: $REQUEST.$FIELD.get(...)
              - pattern: $REQUEST.$FIELD[...]
          - metavariable-regex:
              metavariable: $REQUEST
              regex: (self\.|flask\.)?request$
          - metavariable-regex:
              metavariable: $FIELD
              regex: (args|form|values|json|cookies|GET|POST|COOKIES|query_params|data)$
      - patterns:
          - pattern-either:
              - pattern: f"...{$VALUE}..."
              - pattern: '"..." % $VALUE'
              - pattern: '"...".format(...)'
              - pattern: '"..." + $VALUE'
              - pattern: $VALUE + "..."
          - pattern-not: '"..."'
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: flask.render_template_string($TEMPLATE, ...)
              - pattern: flask.stream_template_string($TEMPLATE, ...)
              - pattern: jinja2.Template($TEMPLATE, ...)
              - pattern: jinja2.Environment(...).from_string($TEMPLATE, ...)
              - pattern: $APP.jinja_env.from_string($TEMPLATE, ...)
              - pattern: django.template.Template($TEMPLATE, ...)
              - pattern: mako.template.Template($TEMPLATE, ...)
          - focus-metavariable: $TEMPLATE

  - id: python-path-injection
    languages: [python]
    severity: WARNING
    message: The request chooses this path, and `..` in it reaches any file.
    metadata:
      cwe: 22
      remedy: Use `send_from_directory`, or keep only the name's last part with `os.path.basename`.
    mode: taint
    options: *certain-steps-only
    pattern-sources: [*request]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: open($PATH, ...)
              - pattern: open(os.path.join(..., $PATH, ...), ...)
              - pattern: flask.send_file($PATH, ...)
              - pattern: flask.send_file(os.path.join(..., $PATH, ...), ...)
              - pattern: os.remove($PATH)
              - pattern: shutil.rmtree($PATH, ...)
          - focus-metavariable: $PATH

  - id: python-xss
    languages: [python]
    severity: WARNING
    message: Request data goes into this HTML unescaped, so a link can run script in a visitor's browser.
    metadata:
      cwe: 79
      remedy: Render a template, or escape the value with `html.escape`.
    mode: taint
    options: *certain-steps-only
    pattern-sources: [*request]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: django.http.HttpResponse($BODY)
              - pattern: fastapi.responses.HTMLResponse($BODY, ...)
              - pattern: flask.make_response($BODY)
          - metavariable-regex:
              metavariable: $BODY
              regex: '(?s)f?["''].*<\w'
          - focus-metavariable: $BODY

  - id: python-request-forgery
    languages: [python]
    severity: WARNING
    message: The request chooses the URL that the server fetches, internal hosts included.
    metadata:
      cwe: 918
      remedy: Check the URL's host against a list of allowed hosts first.
    mode: taint
    options: *certain-steps-only
    pattern-sources: [*request]
    pattern-sanitizers:
      # Text put after a fixed beginning does not choose the host.
      - &fixed-beginning
        pattern-either:
          - pattern: $BEGINNING + $REST
          - pattern: $BEGINNING % $REST
          - pattern: $BEGINNING.format(...)
          - pattern: f"..."
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: requests.$VERB($URL, ...)
              - pattern: httpx.$VERB($URL, ...)
              - pattern: urllib.request.$VERB($URL, ...)
          - metavariable-regex:
              metavariable: $VERB
              regex: (get|post|put|patch|delete|head|urlopen)$
          - focus-metavariable: $URL

  - id: python-open-redirect
    languages: [python]
    severity: WARNING
    message: The request chooses where this redirect leads, so a link to your site can end on any other.
    metadata:
      cwe: 601
      remedy: Redirect to a named route, or check the URL's host first.
    mode: taint
    options: *certain-steps-only
    pattern-sources: [*request]
    pattern-sanitizers: [*fixed-beginning]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: flask.redirect($URL, ...)
              - pattern: django.shortcuts.redirect($URL, ...)
              - pattern: django.http.HttpResponseRedirect($URL, ...)
              - pattern: fastapi.responses.RedirectResponse($URL, ...)
              - pattern: starlette.responses.RedirectResponse($URL, ...)
          - focus-metavariable: $URL

  - id: python-csrf-off
    languages: [python]
    severity: INFO
    message: Without the CSRF check, another site can make a signed-in visitor's browser send this request.
    metadata:
      cwe: 352
      remedy: Keep the check, unless callers prove themselves with a token or a signature and no cookie.
    pattern-either:
      - pattern-regex: '(?m)^[ \t]*@(?:\w+\.)*csrf_exempt\b'
      - pattern: $APP.config["WTF_CSRF_ENABLED"] = False

  - id: python-unsafe-deserialisation
    languages: [python]
    severity: WARNING
    message: This loader runs whatever code the data names.
    metadata:
      cwe: 502
      remedy: Use `yaml.safe_load`, JSON or another format that holds only data.
    pattern-either:
      - pattern: yaml.unsafe_load(...)
      - pattern: yaml.unsafe_load_all(...)
      - pattern: yaml.load_all(..., Loader=yaml.UnsafeLoader)
      - pattern: cloudpickle.load(...)
      - pattern: cloudpickle.loads(...)
      - pattern: numpy.load(..., allow_pickle=True, ...)

  - id: python-weak-cipher-mode
    languages: [python]
    severity: WARNING
    message: ECB mode encrypts equal blocks alike, so patterns in the data show through.
    metadata:
      cwe: 327
      remedy: Use AES-GCM with a fresh nonce for each message.
    pattern-either:
      - pattern: $CIPHER.new($KEY, $MODULE.MODE_ECB, ...)
      - pattern: $CIPHER.new(..., mode=$MODULE.MODE_ECB, ...)

  - id: python-guessable-secret
    languages: [python]
    severity: WARNING
    message: This secret comes from `random`, whose next values can be worked out from earlier ones.
    metadata:
      cwe: 338
      remedy: Use the `secrets` module.
    patterns:
      - pattern: random.$DRAW(...)
      - metavariable-regex:
          metavariable: $DRAW
          regex: (choices?|randint|randrange|getrandbits|randbytes|sample)$
      - pattern-either:
          - pattern-inside: $NAME = ...
          - patterns:
              - pattern-inside: |
                  def $NAME(...):
                    ...
              - pattern-inside: return ...
      - metavariable-regex:
          metavariable: $NAME
          # A bare "token" is as often a word of a text, so after a prefix it needs a telling one.
          regex: '(?i)(\w+\.)*(token|(\w*_)?(password|secret|salt|nonce|otp|(api|secret)_key|session_id|(reset|verification)_code|(make|new|generate|create|reset|auth|access|session|api|csrf|invite)_token))$'

  - id: python-certificate-check-off
    languages: [python]
    severity: WARNING
    message: Certificate checks are off, so anyone on the network path can pose as the server.
    metadata:
      cwe: 295
      remedy: Leave verification on, and name your own CA bundle if the server needs one.
    pattern-either:
      - pattern: $CONTEXT.verify_mode = ssl.CERT_NONE
      - pattern: $CONNECT(..., cert_reqs=ssl.CERT_NONE, ...)
      - pattern: urllib3.PoolManager(..., cert_reqs="CERT_NONE", ...)
      - pattern: aiohttp.TCPConnector(..., ssl=False, ...)
      - pattern: aiohttp.TCPConnector(..., verify_ssl=False, ...)
      - pattern: requests.request(..., verify=False, ...)
      - patterns:
          - pattern-either:
              - pattern-inside: |
                  $SESSION = requests.Session()
                  ...
              - pattern-inside: |
                  with requests.Session() as $SESSION:
                    ...
          - pattern-either:
              - pattern: $SESSION.verify = False
              - pattern: $SESSION.$VERB(..., verify=False, ...)

  - id: python-unverified-jwt
    languages: [python]
    severity: WARNING
    message: This token's signature is not checked, so anyone can write its claims.
    metadata:
      cwe: 347
      remedy: Decode it with the key and a fixed list of real algorithms.
    patterns:
      - pattern-either:
          - pattern: '$DECODE(..., options={..., "verify_signature": False, ...}, ...)'
          - pattern: $DECODE(..., options=dict(..., verify_signature=False, ...), ...)
          - pattern: jwt.decode(..., verify=False, ...)
          - pattern: $DECODE(..., algorithms=[..., "=~/(?i)^none$/", ...], ...)
          - patterns:
              - pattern-inside: |
                  $OPTIONS = {..., "verify_signature": False, ...}
                  ...
              - pattern: $DECODE(..., options=$OPTIONS, ...)
      # Reading the issuer first, to choose the key for a real check, is sound.
      - pattern-not-inside: |
          $CLAIMS = $DECODE($TOKEN, ...)
          ...
          $VERIFIED = $DECODE($TOKEN, $KEY, ..., algorithms=$ALGORITHMS, ...)
      - pattern-not-inside: |
          $CLAIMS = $DECODE($TOKEN, ...)
          ...
          return $DECODE($TOKEN, $KEY, ..., algorithms=$ALGORITHMS, ...)

  - id: python-jwt-fixed-key
    languages: [python]
    severity: WARNING
    message: The key that signs this token is in the source, so whoever reads it can forge one.
    metadata:
      cwe: 321
      remedy: Read the key from the environment or a secret store.
    pattern-either:
      - pattern: jwt.encode($CLAIMS, "...", ...)
      - pattern: jwt.encode($CLAIMS, ..., key="...", ...)
