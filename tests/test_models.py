"""What the fixtures of models cannot show: fixes, links, and how little of a long history is read."""

import pytest

from moss_review.api import Project
from moss_review.graph.graph import graph_of
from moss_review.index.snapshot import Snapshot

MODELS = """from django.db import models

class Shop(models.Model):
    label = models.TextField()

class Order(models.Model):
    {} = models.ForeignKey(Shop, models.CASCADE, related_name="orders")

    def age(self):
        return 1
"""
VIEW = "from django.db.models import F\nfrom shop.models import Order\n\ndef show(seller, order: Order):\n    {}\n"
MIGRATION = "from django.db import migrations\n\nclass Migration(migrations.Migration):\n    dependencies = [{}]\n"


def findings(repo, before, after):
    base = repo.commit(before)
    repo.commit(after)
    with Project(repo.path) as project:
        return project.review(base=base, only=["callers", "faults"]).findings


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("Order.objects.filter(seller__label=seller.seller)", "Order.objects.filter(vendor__label=seller.seller)"),
        ("Order.objects.order_by('-seller_id')", "Order.objects.order_by('-vendor_id')"),
        ("print(seller, order.seller)", "print(seller, order.vendor)"),
        ("print(order.seller, seller.seller)", None),
    ],
)
def test_a_renamed_field_is_mended_only_where_it_is_meant(repo, written, mended):
    before = {"shop/models.py": MODELS.format("seller"), "shop/views.py": VIEW.format(written)}
    (finding,) = findings(repo, before, {"shop/models.py": MODELS.format("vendor")})
    assert finding.cause == "`Order.seller` was renamed to `vendor`"
    assert (finding.fix and finding.fix.replacement.strip()) == mended


def test_a_misspelt_lookup_is_one_finding(repo):
    before = {
        "shop/models.py": MODELS.format("seller"),
        "shop/views.py": VIEW.format("Order.objects.filter(seller__isnull=True)"),
    }
    (finding,) = findings(repo, before, {"shop/more.py": VIEW.format("Order.objects.filter(seller_isnull=True)")})
    assert (finding.rule, finding.severity) == ("missing-symbol", "critical")


def test_a_name_in_a_query_or_an_option_is_a_link(repo):
    admin = "from django.contrib import admin\nfrom shop.models import Order\n\n@admin.register(Order)\n"
    admin += "class Orders(admin.ModelAdmin):\n    list_display = ['age']\n"
    view = VIEW.format("Order.objects.filter(seller__label='')")
    repo.commit({"shop/models.py": MODELS.format("seller"), "shop/views.py": view, "shop/admin.py": admin})
    with Project(repo.path) as project:
        code = project.workspace().code

        def users(name):
            links = graph_of(code).links_to(code.symbol("shop/models.py", name))
            return [link.source.qualified for link in links if link.is_certain]

        assert users("Shop.label") == ["show"]
        assert users("Order.age") == ["Orders.list_display"]


def test_only_the_end_of_a_long_history_is_read(repo, monkeypatch):
    history = {
        f"shop/migrations/m{n:03}.py": MIGRATION.format(f"('shop', 'm{n - 1:03}')" * (n > 0)) for n in range(200)
    }
    loaded, load = set(), Snapshot.load

    def recording(self, paths):
        files = load(self, paths)
        loaded.update(file.path for file in files)
        return files

    monkeypatch.setattr(Snapshot, "load", recording)
    (finding,) = findings(repo, history, {"shop/migrations/rival.py": MIGRATION.format("('shop', 'm198')")})
    assert finding.rule == "migration-conflict"
    assert len(loaded) < 10
