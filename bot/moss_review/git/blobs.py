"""Reads objects through a `git cat-file` that stays open."""

import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress

from moss_review.git.process import Git
from moss_review.model.diff import BlobId
from moss_review.model.errors import ReviewError

# This many ids fit the smallest pipe, so asking never blocks while git waits for us to read.
BATCH = 60


class CatFile:
    def __init__(self, git: Git, *, with_content: bool) -> None:
        self._git = git
        self._with_content = with_content
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def ask(self, blobs: Sequence[BlobId]) -> Iterator[tuple[int, bytes]]:
        """Each blob's size and content. No answer is left in the pipe between two items."""
        for start in range(0, len(blobs), BATCH):
            with self._lock:
                try:
                    answers = self._exchange(blobs[start : start + BATCH])
                except BaseException:
                    self.close()
                    raise
            yield from answers

    def _exchange(self, blobs: Sequence[BlobId]) -> list[tuple[int, bytes]]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            mode = "--batch" if self._with_content else "--batch-check"
            self._process = self._git.start("cat-file", f"{mode}=%(objectsize)")
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with suppress(BrokenPipeError):  # The missing reply is reported below.
            requests.write("".join(f"{blob}\n" for blob in blobs).encode())
            requests.flush()
        answers = []
        for blob in blobs:
            header = replies.readline().strip()
            size = int(header) if header.isdigit() else -1
            content = replies.read(size) if self._with_content and size >= 0 else b""
            if size < 0 or (self._with_content and replies.read(1) != b"\n"):
                raise ReviewError(f"Git cannot read the object {blob}. Run `git fsck`, or clone afresh.")
            answers.append((size, content))
        return answers

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            # Closing its input would not end it while a forked worker holds the pipe too.
            with suppress(BrokenPipeError), process:
                process.kill()
