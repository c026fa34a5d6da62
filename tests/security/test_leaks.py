"""Made-up secrets are planted in many forms. None may come out, and nothing else may change."""

import json
import random

import pytest

from moss_review.model.secrets import mask
from moss_review.report.formats import FORMATS
from support.credentials import GITHUB_TOKEN, noise
from support.fake_model import FakeModel

IN_PYTHON = [
    'password = "{}"',
    "db_pass: str = '{}'",
    'self.api_key = b"{}"',
    'client = connect(host, password="{}")',
    'client = connect(\n        aws_secret_access_key="{}",\n    )',
    'options = {{"client_secret": "{}"}}',
    'options["authToken"] = "{}"',
    'given = getenv("SMTP_PASSWORD", "{}")',
    'same = self.password == "{}"',
    'secret = (\n        "{}"\n    )',
    'url = "amqp://app:{}@queue.shop.net/jobs"',
    'url = "Server=sql.shop.net;Uid=app;Pwd={};Encrypt=yes"',
    'url = "host=db user=app password={}"',
    'url = "jdbc:mysql://db/shop?user=app&password={}"',
    'headers = {{"Authorization": "Bearer {}"}}',
    'key = "ghp_{}"',
]
ELSEWHERE = [
    "DB_PASSWORD={}",
    "  password: {}",
    "    - POSTGRES_PASSWORD={}",
    "spring.datasource.password={}",
    "<password>{}</password>",
    'const PASSWORD: &str = "{}";',
    "$password = '{}';",
    "'password' => '{}',",
    'user.setPassword("{}");',
    "CREATE ROLE app PASSWORD '{}';",
    '"{{\\"password\\": \\"{}\\"}}"',
    'const secret = process.env.JWT_SECRET || "{}";',
]


@pytest.mark.parametrize("form", ELSEWHERE)
@pytest.mark.parametrize("value", ["swordfish", "Zk4m-W!7q#Lp2"])
def test_a_password_is_masked_where_it_stands(form, value):
    assert mask(form.format(value), bare=True) == form.format("x" * len(value))


@pytest.mark.parametrize(
    "code",
    [
        "connect(host=host, password=given_password)",
        "password = other",
        'fields = ("password", "email")',
        'token = "identifier"',
        'RESET_PASSWORD = "reset-password"',
        'views = {"change_password": "accounts.views.change"}',
        'url = "password=" + given + "&user=" + name',
        'url = "?password="+given+"&user="',
        'print("password:", given, "is wrong")',
        'url = f"postgres://app:{password}@db/shop"',
        'url = "https://shop.net:8080/@ann"',
        'password = f"{first}{second}"',
        'if not password:\n    "Nothing"',
        'errors = {"bad_password": "That is not right."}',
    ],
)
def test_code_is_left_alone(code):
    assert mask(code) == code


def test_a_word_is_masked_only_as_the_password():
    assert mask('password = "orders"\norders = table("orders")') == 'password = "xxxxxx"\norders = table("orders")'


@pytest.mark.parametrize("seed", range(2))
def test_no_planted_secret_comes_out(repo, tmp_path, seed):
    chance, planted = random.Random(seed), []

    def line(form):
        length = 40 if "aws" in form else 36 if "ghp" in form else chance.randint(16, 90)
        planted.append(noise(length - 2, seed=chance.random()) + "7q")
        return form.format(planted[-1])

    sides = ["", ""]
    for number, form in enumerate(IN_PYTHON):
        # The secret is removed, added or replaced.
        has_secret = [(True, False), (False, True), (True, True)][(number + seed) % 3]
        for side in (0, 1):
            statement = line(form) if has_secret[side] else form.replace('"{}"', "host").format("")
            sides[side] += f"def step_{number}(self, host):\n    {statement}\n    return eval(host)\n\n"
    base = repo.commit({"app.py": sides[0], "test_app.py": "def test_nothing(): pass\n"})
    wide = f"A={GITHUB_TOKEN} B_PASSWORD={line('{}')}\r\n".encode("utf-16")
    repo.commit({"app.py": sides[1], "deploy.env": wide})
    cache = ("--cache-dir", tmp_path / "cache")
    runs = [repo.run("--base", base, "--format", each, *cache) for each in (FORMATS if seed == 0 else ["json"])]
    runs += [repo.run("show", "app.py", *cache), repo.run("search", "connect with a password", *cache)]
    with FakeModel() as model:
        runs.append(repo.run("--base", base, "--only", "llm", "--llm", *cache, env=model.variables))
    assert [run.stderr for run in runs if run.returncode > 1 or not run.stdout] == []
    stored = b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())
    everything = "".join([*(run.stdout + run.stderr for run in runs), model.prompt, stored.decode("latin-1")])
    everything = everything.replace("\\u0000", "").lower()
    assert [value for value in [*planted, GITHUB_TOKEN[4:]] if value[:10].lower() in everything] == []


def reviewed(repo, before, after, only):
    base, head = repo.commit(before), repo.commit(after)
    return json.loads(repo.run("--base", base, "--head", head, "--only", only, "--format", "json").stdout)


def test_another_password_is_a_change(repo):
    code = 'def connect(server):\n    return server.login(password="{}")\n'
    report = reviewed(repo, {"a.py": code.format("swordfish")}, {"a.py": code.format("jellyfish")}, "drift")
    [change] = report["changes"]
    assert change["kind"] == "behaviour" and "fish" not in json.dumps(report)


def test_no_fix_writes_the_mask_into_the_code(repo):
    caller = 'from db import connect\n\nconnect(host="a", password="swordfish")\n'
    before = {"db.py": "def connect(host, password): ...\n", "app.py": caller}
    [finding] = reviewed(repo, before, {"db.py": "def connect(server, password): ...\n"}, "broken-call")["findings"]
    assert not finding.get("fix")


def test_every_file_is_searched(repo):
    padding = "0123456789abcde\n" * 65535
    old = f"AIza{noise(35)}\n"
    before = {"old.json": old + padding * 2}
    after = {
        "old.json": padding * 2 + old,
        "across.json": f"{padding}{GITHUB_TOKEN}\n{padding}",
        "wide.env": f"A=1\r\nB={GITHUB_TOKEN}\r\n".encode("utf-16"),
        "no-mark.env": f"B={GITHUB_TOKEN}\r\n".encode("utf-16-be"),
        "dump.bin": b"\xff\0\1\0" + GITHUB_TOKEN.encode() + b"\0",
    }
    found = {each["path"]: each["line"] for each in reviewed(repo, before, after, "secret")["findings"]}
    assert found == {"across.json": 65536, "wide.env": 2, "no-mark.env": 1, "dump.bin": 1}


def test_only_the_password_of_a_real_server_is_reported(repo):
    real = noise(14) + "7q"
    files = {
        "prod.toml": f'url = "redis://:{real}@cache.shop.net:6379"',
        "web.config": f'<add connectionString="Server=sql.shop.net;User Id=app;Password={real};" />',
        "k8s/app.yml": f"url: postgres://app:{real}@db/shop",
        "docker-compose.yml": f"url: postgres://app:{real}@db/shop",
        "local.toml": f'url = "postgres://app:{real}@localhost/shop"',
        "README.md": f"postgres://app:{real}@db.example.com postgres://app:s3cr3tpass@db.shop.net",
        "ci.sh": "git clone https://bot:${TOKEN_2b}@git.shop.net/shop https://bot:$CI_JOB_TOKEN@git.shop.net/shop",
    }
    found = {each["path"] for each in reviewed(repo, {}, files, "secret")["findings"]}
    assert found == {"prod.toml", "web.config", "k8s/app.yml"}


def test_a_password_for_a_service_that_runs_the_work_tree_is_no_secret(repo):
    compose = "services:\n  api:\n    volumes:\n      - .:/code\n  db:\n    image: postgres\n"
    files = {f"{host}.conf": f"url = http://app:{noise(14)}7q@{host}:8000/" for host in ("api", "db")}
    found = reviewed(repo, {"docker-compose.yml": compose}, files, "secret")["findings"]
    assert [each["path"] for each in found] == ["db.conf"]
