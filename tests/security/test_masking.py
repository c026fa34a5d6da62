import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moss_review.model.secrets import find_secrets, mask
from support.credentials import GITHUB_TOKEN, TOKENS, noise, private_key


@pytest.mark.parametrize(("kind", "token"), TOKENS.items(), ids=TOKENS.keys())
def test_each_format_is_found_and_masked(kind, token):
    text = f'key = """{token}"""\n'
    [secret] = find_secrets(text)
    assert (secret.kind, secret.is_placeholder) == (kind, False)
    assert all(text[start:end] not in mask(text) for start, end in secret.spans)
    assert all(secret.is_placeholder for secret in find_secrets(mask(text)))


@pytest.mark.parametrize(
    "written",
    [
        json.dumps(private_key()),
        private_key().replace("\n", "\r\n    "),
        '"' + private_key().replace("\n", '\\n" +\n  "') + '"',
        private_key().replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n", 1),
        private_key().rpartition("\nQk9")[0],
    ],
    ids=["json", "indented", "concatenated", "encrypted", "cut short"],
)
def test_a_private_key_however_it_is_written(written):
    assert not any(line in mask(written) for line in private_key().split("\n")[1:-1])
    assert mask(written).count("\\n") == written.count("\\n")


@pytest.mark.parametrize("value", ["x" * 36, "0123456789" * 3 + "abcdef", "YourTokenHere" + noise(23)])
def test_a_typed_value_is_a_placeholder(value):
    assert [secret.is_placeholder for secret in find_secrets("ghp_" + value)] == [True]


@pytest.mark.parametrize(("start", "is_placeholder"), [("Eby8vdM02xNOcqFl", True), (noise(16), False)])
def test_the_storage_emulators_published_key_is_a_placeholder(start, is_placeholder):
    [secret] = find_secrets(f"AccountKey={start}{noise(70)}==")
    assert secret.is_placeholder is is_placeholder


@pytest.mark.parametrize(
    "text",
    [
        'if line == "-----BEGIN PRIVATE KEY-----": read_until("-----END PRIVATE KEY-----")',
        f"data:image/png;base64,{noise(30)}{TOKENS['AWS access key']}/",
        "npm_config_registry and task-" + noise(48),
    ],
)
def test_other_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "line", ['password = "{}\n', "db_password='{}\r\n", "connect(password=\"{}')\n", '  "password": "{}']
)
def test_a_password_whose_closing_quote_is_missing(line):
    assert mask(line.format("Zq7Lk4vXw93Rt")) == line.format("x" * 13)


def test_code_after_a_string_that_ends_in_a_name_is_no_unclosed_password():
    text = 'query = "user=ann&password="+given2hash\n'
    assert mask(text) == text


@given(st.lists(st.text() | st.sampled_from(list(TOKENS.values()))))
def test_masking_keeps_every_position(parts):
    text = " ".join(parts)
    masked = mask(text)
    assert all(after in (before, "x") for before, after in zip(text, masked, strict=True))
    assert masked.count("\n") == text.count("\n") and GITHUB_TOKEN not in masked
