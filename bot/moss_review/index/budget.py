"""A limit on reading that gives the same answers with or without a cache."""

WHOLE_REPOSITORY = 64_000_000


class Budget:
    """How many bytes of source some searches may look at. A file counts once, cached or not."""

    def __init__(self, size: int = WHOLE_REPOSITORY, paid: set[str] | None = None) -> None:
        """`paid` holds the files that cost nothing, and gains those that are paid for. Budgets may share it."""
        self.left = size
        self.paid = set() if paid is None else paid

    def admits(self, path: str, size: int) -> bool:
        if path not in self.paid and size <= self.left:
            self.left -= size
            self.paid.add(path)
        return path in self.paid
