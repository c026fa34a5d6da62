"""A real git repository in a temporary folder."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

MOSS_REVIEW = str(Path(sys.executable).with_name("moss-review"))


class ScratchRepository:
    def __init__(self, path, *init_options):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main", *init_options)

    def git(self, *arguments, stdin=None):
        """Git's standard output, as text with no final newline."""
        return self.git_bytes(*arguments, stdin=stdin).decode().rstrip("\n")

    def git_bytes(self, *arguments, stdin=None):
        command = ["git", *arguments]
        return subprocess.run(command, cwd=self.path, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes the file."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            file.write_bytes(content)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, stdin="", env=None):
        """Runs the installed command here."""
        return subprocess.run(
            [MOSS_REVIEW, *map(str, arguments)],
            cwd=self.path,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
        )
