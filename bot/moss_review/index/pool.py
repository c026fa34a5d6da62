"""Hands files to worker processes, and survives their deaths."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread

from moss_review.index.launch import PYTHON_ERROR, worker_process
from moss_review.index.worker import read_frame, write_frame
from moss_review.model.errors import ReviewError
from moss_review.system.limits import ATTEMPTS, POLL_SECONDS, cpu_time, is_crash, killed

CPU_SECONDS = 20
"""What one file may take."""
MOST_WORKERS = 8
BYTES_PER_WORKER = 250_000
"""A worker takes about as long to start as this much source takes to read."""
JOBS_PER_WORKER = 16
"""How many files wait for each, in memory."""


class Worker:
    def __init__(self) -> None:
        self.process = worker_process()
        self.is_spent = False
        """Whether we ended it ourselves, so that its file is not to be tried again."""
        self._files_read = 0
        self._first_look = -1, 0.0
        """The file that it was last seen to work on, and its CPU time when it first was."""

    def extract(self, language: str, content: bytes) -> bytes | None:
        """None if the process died."""
        assert self.process.stdin and self.process.stdout and self.process.stderr
        try:
            write_frame(self.process.stdin, b"%s %s" % (language.encode(), content))
            return read_frame(self.process.stdout)
        except (EOFError, OSError):
            complaint = self.process.stderr.read().decode(errors="replace").strip()
            self.process.wait()
            self.close()
            if self.process.returncode == PYTHON_ERROR:
                raise ReviewError(f"The {language} reader failed: {complaint}. Please report this as a bug.") from None
            return None
        finally:
            self._files_read += 1

    def enforce_limit(self) -> None:
        """Another thread calls this now and then while `extract` waits."""
        file, used = self._files_read, cpu_time(self.process.pid)
        if file != self._first_look[0]:
            self._first_look = file, used
        elif used - self._first_look[1] > CPU_SECONDS:
            self.is_spent = True
            self.process.kill()

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


class Pool:
    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    def warm_up(self) -> None:
        """Starts a worker now, so that it is ready by the time that it is needed."""
        if not self._idle:
            self._idle.append(Worker())

    def extract(
        self, jobs: Iterable[tuple[str, str, bytes]], size: int, meanwhile: Callable[[], None]
    ) -> Iterator[tuple[str, bytes | None]]:
        """For each key, language and content, the key and the encoded facts, as they finish.

        The facts are None for a file that crashes the parser every time, or passes its limit.
        `meanwhile` is called once, when the workers have the first jobs to get on with.
        """
        count = min(os.cpu_count() or 1, MOST_WORKERS, max(len(self._idle), 1 + size // BYTES_PER_WORKER))
        waiting: SimpleQueue[tuple[str, str, bytes] | None] = SimpleQueue()
        done: SimpleQueue[tuple[str, bytes | None] | Exception] = SimpleQueue()
        threads = [Thread(target=self._drive, args=(waiting, done), daemon=True) for _ in range(count)]
        for thread in threads:
            thread.start()

        def finished() -> tuple[str, bytes | None]:
            if isinstance(result := self._next(done), Exception):
                raise result
            return result

        unsent, under_way = iter(jobs), 0
        try:
            for job in islice(unsent, JOBS_PER_WORKER * count):
                waiting.put(job)
                under_way += 1
            meanwhile()
            for job in unsent:
                waiting.put(job)
                yield finished()
            for _ in range(under_way):
                yield finished()
        finally:
            for _ in threads:
                waiting.put(None)
        for thread in threads:
            thread.join()

    def _drive(
        self,
        waiting: SimpleQueue[tuple[str, str, bytes] | None],
        done: SimpleQueue[tuple[str, bytes | None] | Exception],
    ) -> None:
        for key, language, content in iter(waiting.get, None):
            try:
                done.put((key, self._extract_one(language, content)))
            except Exception as error:
                done.put(error)

    def _next(self, done: SimpleQueue[tuple[str, bytes | None] | Exception]) -> tuple[str, bytes | None] | Exception:
        while True:
            with suppress(Empty):
                return done.get(timeout=POLL_SECONDS)
            for worker in self._busy.copy():
                worker.enforce_limit()

    def _extract_one(self, language: str, content: bytes) -> bytes | None:
        for attempt in range(ATTEMPTS):
            # What killed one idle worker may have killed them all.
            worker = Worker() if attempt else self._take()
            self._busy.add(worker)
            try:
                facts = worker.extract(language, content)
            finally:
                self._busy.discard(worker)
            if facts is not None:
                self._idle.append(worker)
                return facts
            if worker.is_spent:
                return None
        if is_crash(worker.process.returncode):
            return None
        raise killed(f"The {language} parser")

    def _take(self) -> Worker:
        try:
            return self._idle.pop()
        except IndexError:
            return Worker()

    def close(self) -> None:
        for worker in self._busy.copy():
            worker.is_spent = True
            worker.process.kill()
        while self._idle:
            self._idle.pop().close()
