"""Measures cold reviews of unusual changes, as a share of the CPU time of a full `index` of the same repository.

python benchmarks/tail.py CLONE PACKAGE --vendor FOLDER    PACKAGE is the clone's main folder, such as `src/flask`
python benchmarks/tail.py --generate 10000                 a made-up repository of that many files

It exits 1 if a review passes its share, or 1 GB in one process. The clone is left as it is.
"""

import argparse
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import MOSS_REVIEW, PROGRAMS, Cost, commit_all, cost_of, git, scratch_clone

MOST_MEGABYTES = 1024
SMALL_MOVE_FILES = 15
PLUGIN_FILES = {
    "__init__.py": "from .const import DOMAIN\nfrom .sensor import Sensor\n\n\n"
    'def setup(hub):\n    return hub.add(DOMAIN, Sensor("{name}"))\n',
    "const.py": 'DOMAIN = "{name}"\nLIMIT = {number}\n',
    "sensor.py": "from app.core import Entity\n\nfrom .client import fetch\n\n\nclass Sensor(Entity):\n"
    '    def update(self):\n        self.state = fetch(self.name).get("{name}", "unknown")\n',
    "client.py": "from .const import LIMIT\n\n\ndef fetch(name):\n    if len(name) > LIMIT:\n"
    '        raise ValueError("too long for {name}")\n    return dict(name=name)\n',
}


def generate(clone: Path, files: int) -> None:
    """Many plug-ins that all use the same names, which is the worst case for a search by words."""
    for number in range(files // len(PLUGIN_FILES)):
        folder = clone / f"app/plugins/p{number}"
        folder.mkdir(parents=True)
        for name, text in PLUGIN_FILES.items():
            (folder / name).write_text(text.format(name=folder.name, number=number))
    (clone / "app/core.py").write_text("class Entity:\n    def __init__(self, name):\n        self.name = name\n")
    (clone / "app/__init__.py").touch()
    (clone / "app/plugins/__init__.py").touch()
    commit_all(clone)


def small_part(package: Path) -> Path:
    """The largest subpackage that is still small or, if there is none, the smallest module."""
    sizes = {each.parent: len(list(each.parent.rglob("*.py"))) for each in sorted(package.glob("*/**/__init__.py"))}
    small = [folder for folder, size in sizes.items() if size <= SMALL_MOVE_FILES]
    if small:
        return max(small, key=lambda folder: sizes[folder])
    return min(sorted(package.glob("[!_]*.py")), key=lambda file: file.stat().st_size)


def move_a_folder(package: Path, _: Path) -> None:
    """Like `git mv`, it leaves the importers broken."""
    moved = small_part(package)
    (package / "moved").mkdir()
    moved.rename(package / "moved" / moved.name)


def move_a_folder_and_mend(package: Path, library: Path) -> None:
    moved = small_part(package).with_suffix("")
    move_a_folder(package, library)
    rewrite_imports(package, ".".join(moved.relative_to(package.parent).parts), f"{package.name}.moved.{moved.name}")


def move_the_package(package: Path, _: Path) -> None:
    (package.parent / "lib").mkdir()
    package.rename(package.parent / "lib" / package.name)


def rename_the_package(package: Path, _: Path) -> None:
    rewrite_imports(package, package.name, f"new_{package.name}")
    package.rename(package.with_name(f"new_{package.name}"))


def rewrite_imports(package: Path, old: str, new: str) -> None:
    """Replaces a module's dotted name in the whole repository, as an editor's search would."""
    name = re.escape(old)
    mention = re.compile(rf"(?<![\w./]){name}(?=\.\w| import)|(?<=import ){name}\b".encode())
    for file in Path(git(package, "rev-parse", "--show-toplevel")).rglob("*.py"):
        file.write_bytes(mention.sub(new.encode(), file.read_bytes()))


def vendor(package: Path, library: Path, folder: str = "_vendor") -> None:
    shutil.copytree(library, package / folder / library.name, ignore=shutil.ignore_patterns("__pycache__"))


def copy_in(package: Path, library: Path) -> None:
    """Nothing in the folder's name says that the code is someone else's."""
    vendor(package, library, "bundled")


def reformat(package: Path, _: Path) -> None:
    style = ["--line-length", "70", "--config", "format.quote-style = 'single'"]
    subprocess.run([PROGRAMS / "ruff", "format", "--isolated", "--no-cache", "--quiet", *style, package], check=True)


CASES: dict[str, tuple[Callable[[Path, Path], None], float]] = {
    "small-move": (move_a_folder, 0.5),
    "small-move-mended": (move_a_folder_and_mend, 0.5),
    "package-move": (move_the_package, 1.2),
    "package-rename": (rename_the_package, 2.5),
    "vendored": (vendor, 2.5),
    "copied-in": (copy_in, 2.5),
    "reformat": (reformat, 2.5),
}
"""Each with the share that it may cost. A rename edits nearly every file, as a reformat does."""


def cold_cost(clone: Path, *command: str) -> Cost:
    with tempfile.TemporaryDirectory() as cache:
        return cost_of(clone, *command, "--cache-dir", cache)


def measure(clone: Path, arguments: argparse.Namespace) -> bool:
    """Prints a row for each case, and says whether all are within their limits."""
    base = git(clone, "rev-parse", "HEAD")
    indexing, megabytes = cold_cost(clone, arguments.program, "index")
    print("| Case | CPU seconds | Share of `index` | At most | MB |\n|---|---|---|---|---|")
    print(f"| index | {indexing:.1f} | 1 | | {megabytes:.0f} |", flush=True)
    passed = True
    for name in arguments.only or CASES:
        change, most = CASES[name]
        git(clone, "checkout", "--quiet", "--detach", base)
        change(clone / arguments.package, arguments.vendor)
        commit_all(clone)
        seconds, megabytes = cold_cost(clone, arguments.program, "--base", base, "--head", "HEAD")
        print(f"| {name} | {seconds:.1f} | {seconds / indexing:.2f} | {most} | {megabytes:.0f} |", flush=True)
        passed &= seconds / indexing <= most and megabytes <= MOST_MEGABYTES
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, nargs="?")
    parser.add_argument("package", nargs="?", default="app")
    parser.add_argument("--generate", type=int, metavar="FILES")
    parser.add_argument("--vendor", type=Path, default=Path(sysconfig.get_path("stdlib"), "asyncio"))
    parser.add_argument("--only", choices=CASES, action="append")
    parser.add_argument("--program", default=MOSS_REVIEW)
    arguments = parser.parse_args()
    if bool(arguments.clone) == bool(arguments.generate):
        parser.error("give either a clone or --generate")
    with scratch_clone(arguments.clone) as clone:
        if arguments.generate:
            generate(clone, arguments.generate)
        sys.exit(0 if measure(clone, arguments) else 1)


if __name__ == "__main__":
    main()
