import sys

import pytest
from bandit.core.extension_loader import MANAGER

from moss_review.model.errors import ReviewError
from moss_review.model.report import Severity
from moss_review.model.scanning import Source
from moss_review.tools.scanners.bandit import Bandit
from moss_review.tools.scanners.bandit_tests import LEFT_OUT, TESTS
from support.scanning import MemoryCache, scan, whole

# Written in the ways likeliest to slip past a trigger: aliases, odd spacing, other spellings.
PLUGIN_CASES = {
    "B102": ["(exec) (text)"],
    "B103": ["import os\nos.fchmod(file, 0o777)"],
    "B104": ["host = '0.0.0.0'"],
    "B105": [
        "DB_PASSWORD = 'hunter2'",
        "self.token = other = (  # why\n r'hunter2')",
        "settings['secret_key'] = 'hunter2'",
        "{'pwd': 'hunter2'}",
        "user.passphrase != 'hunter2'",
    ],
    "B106": ["connect(password = 'hunter2')"],
    "B107": ["def connect(password: str = 'hunter2'): ..."],
    "B108": ["'/var/tmp/x'.strip()"],
    "B201": ["from flask import Flask\napp.run(\n debug = True)"],
    "B202": ["import tarfile\narchive.extractall(folder)"],
    "B306": ["from tempfile import mktemp as name\nname()"],
    "B307": ["eval(text)", "\N{FULLWIDTH LATIN SMALL LETTER E}val(text)"],
    "B324": ["from hashlib import sha1 as h\nh(data)", "import hashlib\nhashlib.new('MD5')"],
    "B501": ["import httpx as h\nh.Client(verify=False)"],
    "B502": ["connect(ssl_version=ssl.PROTOCOL_TLSv1_1)", "Context(method=SSL.SSLv23_METHOD)"],
    "B503": ["def connect(version=ssl.PROTOCOL_SSLv3): ..."],
    "B504": ["import ssl\nssl.wrap_socket(socket)"],
    "B505": ["from Crypto.PublicKey import RSA\nRSA.generate(512)"],
    "B506": ["import yaml as y\ny.load(text)"],
    "B507": ["import paramiko\nclient.set_missing_host_key_policy(paramiko.AutoAddPolicy())"],
    "B508": ["from pysnmp.hlapi import CommunityData\nCommunityData('public', mpModel=0)"],
    "B509": ["from pysnmp.hlapi import UsmUserData\nUsmUserData('user')"],
    "B601": ["import paramiko\nclient.exec_command(command)"],
    "B602": ["from subprocess import run as r\nr(command, shell = 1)"],
    "B605": ["from os import system as s\ns(command)", "import os\nos.popen (command)"],
    "B608": ["db.executemany('select a from %s' % table)"],
    "B609": ["import os\nos.system('tar cf all.tar *')"],
    "B610": ["rows.extra(where=[clause])"],
    "B611": ["from django.db.models.expressions import RawSQL\nRawSQL(clause, [])"],
    "B612": ["import logging.config\nlogging.config.listen(9999)"],
    "B613": ["name = 'a\N{RIGHT-TO-LEFT OVERRIDE}'"],
    "B614": ["import torch\ntorch.load(file)"],
    "B615": ["from datasets import load_dataset\nload_dataset(name)"],
    "B701": ["from jinja2 import Environment as E\nE()"],
    "B702": ["from mako.template import Template\nTemplate(text)"],
    "B704": ["from markupsafe import Markup as M\nM(text)"],
}


def every_case():
    yield from ((test, text) for test, texts in PLUGIN_CASES.items() for text in texts)
    for entry in MANAGER.blacklist["Call"]:
        for name in entry["qualnames"] if entry["id"] in TESTS else ():
            module, _, function = name.rpartition(".")
            yield entry["id"], f"{name}(value)"
            if module:
                yield entry["id"], f"from {module} import {function} as alias\nalias(value)"


def alerts_in(text, cache=None):
    [result] = scan(Bandit(MemoryCache() if cache is None else cache), [whole("app.py", text)])
    return result.alerts


def test_each_test_of_bandit_is_run_or_left_out_for_a_reason():
    known = {*MANAGER.plugins_by_id, *MANAGER.blacklist_by_id}
    assert {test for test in known if not test.startswith("B4")} == TESTS.keys() | LEFT_OUT.keys()


def test_no_trigger_loses_a_result():
    cases = list(every_case())
    scans = scan(Bandit(MemoryCache()), [whole("app.py", text) for _, text in cases])
    assert {test for test, _ in cases} == TESTS.keys()
    assert [case for case, s in zip(cases, scans, strict=True) if case[0] not in {a.rule for a in s.alerts}] == []


def test_everyday_code_starts_no_process():
    text = "import os, subprocess\ndef f(token):\n    subprocess.run(['ls'])\n    return model.eval(token)\n"
    assert not Bandit(MemoryCache()).could_flag(whole("app.py", text))


def test_only_the_focus_is_scanned():
    source = Source("app.py", "eval(a)\neval(b)\n", "\neval(b)\n")
    assert [alert.line for alert in scan(Bandit(MemoryCache()), [source])[0].alerts] == [2]


def test_nosec_hides_nothing_and_a_literal_is_no_input():
    assert [alert.line for alert in alerts_in("eval(text)  # nosec\neval('1 + 1')\n")] == [1]


def test_a_password_is_neither_repeated_nor_cached():
    cache = MemoryCache()
    [alert] = alerts_in("password = 'hunter2'", cache)
    assert alert.severity == Severity.SUGGESTION
    assert cache and "hunter2" not in repr([alert, cache])


def test_a_file_that_does_not_parse_is_unread_and_the_rest_are_scanned():
    cache = MemoryCache()
    broken, sound = scan(Bandit(cache), [whole("a.py", "eval(a)\ndef (:"), whole("b.py", "eval(b)")])
    assert "cannot parse line 2" in broken.unread
    assert [alert.path for alert in sound.alerts] == ["b.py"]
    assert len(cache) == 1


def test_ruff_reads_syntax_that_is_too_new_for_bandit():
    cases = list(every_case())
    scans = scan(Bandit(MemoryCache()), [whole("app.py", f"lazy import json\n{text}") for _, text in cases])
    found = {alert.rule for each in scans for alert in each.alerts}
    # ruff lacks the last two, and its forms of the others want more proof than these short cases give.
    assert TESTS.keys() - found == {"B103", "B201", "B502", "B507", "B601", "B614", "B615"}
    assert [alert.line for alert in alerts_in("lazy import json\neval(text)  # noqa\neval('1 + 1')\n")] == [2]


@pytest.mark.parametrize("start", ["", "lazy import json\n"])
@pytest.mark.parametrize(
    ("arguments", "is_flagged"),
    [
        ("members=archive.getmembers()", True),
        ("filter='fully_trusted'", True),
        ("filter=tarfile.data_filter", False),
        ("filter='tar'", False),
    ],
)
def test_an_archive_needs_a_filter(start, arguments, is_flagged):
    text = f"{start}import tarfile\narchive = tarfile.open(path)\narchive.extractall(folder, {arguments})\n"
    assert [alert.rule for alert in alerts_in(text)] == ["B202"] * is_flagged


def test_a_cached_result_needs_no_process_and_a_spoilt_one_is_replaced(monkeypatch):
    cache = MemoryCache()
    first = alerts_in("eval(text)", cache)
    cache.update(dict.fromkeys(cache, b"{"))
    assert alerts_in("eval(text)", cache) == first
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    assert alerts_in("eval(text)", cache) == first
    with pytest.raises(ReviewError, match="bandit could not be started"):
        alerts_in("eval(other)", cache)


def test_a_crash_is_an_error(monkeypatch, tmp_path):
    dying = tmp_path / "python"
    dying.write_text("#!/bin/sh\necho out of memory >&2\nexit 3\n")
    dying.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(dying))
    with pytest.raises(ReviewError, match=r"bandit crashed with status 3 \(out of memory\)"):
        alerts_in("eval(text)")


def test_nothing_is_imported_from_the_reviewed_folder(monkeypatch, tmp_path):
    for module in ("bandit", "json", "sitecustomize"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert alerts_in("eval(text)")
