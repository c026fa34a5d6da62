import pytest

from moss_review.api import Project
from moss_review.queries.support.declaration import Query

SHOP = {
    "shop/__init__.py": "",
    "shop/money.py": '''
        class Money:
            """An amount in one currency."""

            def __init__(self, cents):
                self.cents = cents


        def round_cents(cents):
            return round(cents)


        def total(prices: list[Money]) -> Money:
            return Money(sum(price.cents for price in prices))
    ''',
    "shop/billing.py": '''
        from shop.money import Money, round_cents


        class Gateway:
            def send(self, cents):
                raise NotImplementedError


        class CardGateway(Gateway):
            def send(self, cents):
                return cents


        def charge(amount: Money, gateway: Gateway):
            """Takes the payment from a credit card. It is final."""
            return gateway.send(round_cents(amount.cents))


        def _refund(amount):
            """Gives a customer the money back."""
            if amount > 0:
                return -amount
            return 0


        def _cancel(order):
            return _refund(order)
    ''',
    "shop/orders.py": '''
        from shop.billing import CardGateway, charge
        from shop.net import retryWithBackoff


        def checkout(amount):
            """Completes an order."""
            retryWithBackoff(3)
            return charge(amount, CardGateway())


        def main():
            checkout(1)
    ''',
    "shop/net.py": '''
        import time


        def retryWithBackoff(attempts):
            for attempt in range(attempts):
                time.sleep(2**attempt)


        def shrink_picture(image):
            """Makes a thumbnail."""
            return image.resize((64, 64))
    ''',
    "tests/test_orders.py": """
        from shop.orders import checkout


        def test_checkout():
            assert checkout(5)
    """,
    "docs/notes.toml": """
        [[note]]
        text = "The bank rejects a second attempt."
        sentiment = -1
        mentions = ["charge"]
    """,
}


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    return repo


@pytest.fixture
def project(shop):
    with Project(shop.path) as opened:
        yield opened


@pytest.fixture
def ask(project):
    def ask(name, *positional, **arguments):
        query = Query(name)
        given = {parameter.name: value for parameter, value in zip(query.parameters, positional, strict=False)}
        return query.ask(project.workspace(), given | arguments)

    return ask
