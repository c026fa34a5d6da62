"""Real scanners on texts, without a repository."""

from contextlib import closing

from moss_review.model.scanning import Source


class MemoryCache(dict):
    recall = dict.get
    remember = dict.__setitem__


def whole(path, text):
    return Source(path, text, text)


def scan(scanner, sources):
    with closing(scanner):
        return scanner.scan(sources)
