"""Made-up shops on one theme, which differ only in their class names and title."""

from functools import partial

from tests.models.sites import Dice, Site, page, texts

SCHEMA = "<!ELEMENT shop (item+)><!ELEMENT item (name, price)>" + texts("name", "price")


def listing(number, dice, prefix=None):
    """Every other shop differs from some others only in digits."""
    shop = f"shop{number}" if number % 2 else Dice(number).word()
    prefix = prefix or shop
    items = [(dice.name(), dice.price()) for _ in range(dice.randint(4, 8))]
    html = "".join(
        f'<div class="{prefix}-item"><h2 class="{prefix}-name">{name}</h2>'
        f'<span class="{prefix}-price">${price}</span></div>'
        for name, price in items
    )
    xml = "".join(f"<item><name>{name}</name><price>{price}</price></item>" for name, price in items)
    return page(html).replace("Our site", f"{dice.name()} | {shop}"), f"<shop>{xml}</shop>"


def twin_models(n_shops):
    return [Site(SCHEMA, partial(listing, number), n_examples=2).model for number in range(n_shops)]
