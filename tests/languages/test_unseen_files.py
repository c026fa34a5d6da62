"""A file that leaves the tree is missed, unless it may still be there when the code runs."""

import pytest

from moss_review.api import Project

FILES = {
    "shop/__init__.py": "",
    "shop/lib/prices.py": "def net(amount):\n    return amount\n",
    "shop/lib/taxes.py": "RATE = 2\n",
    "till.py": "from shop.lib import prices\nfrom shop.lib.prices import net\n\nnet(prices)\n",
}


def missed(repo, base, head):
    with Project(repo.path) as project:
        return [each.line for each in project.review(base=base, head=head, only=["missing-symbol"]).findings]


@pytest.mark.parametrize("leaves_link", [True, False])
def test_a_moved_module_may_leave_a_link(repo, leaves_link):
    base = repo.commit(FILES)
    repo.git("mv", "shop/lib/prices.py", "prices.py")
    if leaves_link:
        (repo.path / "shop/lib/prices.py").symlink_to("../../prices.py")
    assert bool(missed(repo, base, repo.commit())) != leaves_link


@pytest.mark.parametrize("folder", ["shop", "shop/lib"])
def test_a_package_becomes_a_submodule(repo, folder):
    base = repo.commit(FILES)
    repo.git("rm", "-rq", folder)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{base},{folder}")
    repo.git("commit", "--quiet", "--message", "Split it out")
    assert missed(repo, base, "HEAD") == []


def test_a_pattern_that_matches_committed_files_excuses_no_deletion(repo):
    repo.commit(FILES)
    base = repo.commit({".gitignore": "lib/\n"})
    assert 2 in missed(repo, base, repo.commit({"shop/lib/prices.py": None}))
