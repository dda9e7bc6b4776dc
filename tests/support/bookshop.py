"""A bookshop laid out with Bootstrap: its listings cut titles short, and draw ratings from a class."""

STARS = ["One", "Two", "Three", "Four", "Five"]
_WORDS = "Tides Harbour Lantern Salt Rope Gull Anchor Fog Keel Mast Net".split()


def book(n):
    title = f"The {_WORDS[n % 11]} and the {_WORDS[n // 11 % 11]}" + f": A Long Account, Part {n}" * (n % 3 > 0)
    return {"title": title, "price": f"£{10 + n * 7 % 43}.{n * 13 % 90 + 10}", "stars": STARS[n * 3 % 5]}


def _framed(title, content):
    genres = "".join(f'<li><a href="/genre/{word}">{word}</a></li>' for word in _WORDS)
    return f"""<!doctype html><meta charset="utf-8"><title>{title} | Quayside Books</title><body class="default">
    <header class="header container-fluid"><div class="col-sm-8 h1"><a href="/">Quayside Books</a></div></header>
    <div class="container-fluid page"><div class="row"><aside class="sidebar col-sm-4"><ul class="nav">{genres}</ul>
    </aside><div class="col-sm-8">{content}</div></div></div><footer class="footer"></footer>"""


def _stars(stars):
    return f'<p class="star-rating {stars}">{"<i class=icon-star></i>" * 5}</p>'


def _card(n):
    title, price, stars = book(n).values()
    short = title if len(title) < 30 else title[:22] + "..."
    return f"""<li class="col-xs-6 col-sm-4 col-md-3"><article class="product_pod">
    <div class="image_container">
    <a href="/book/{n}"><img src="/covers/{n}.jpg" alt="{title}" class="thumbnail"></a></div>
    {_stars(stars)}<h3><a href="/book/{n}" title="{title}">{short}</a></h3>
    <div class="product_price"><p class="price_color">{price}</p>
    <p class="instock availability"><i class="icon-ok"></i> In stock</p>
    <form><button class="btn btn-primary">Add to basket</button></form></div></article></li>"""


def listing(page):
    cards = "".join(map(_card, range(12 * page, 12 * page + 12)))
    return _framed(
        "All books",
        f"""<div class="page-header"><h1>All books</h1></div><section><ol class="row">{cards}</ol><ul class="pager">
        <li class="current">Page {page + 1} of 9</li><li class="next"><a href="/page/{page + 2}">next</a></li></ul>""",
    )


def detail(n):
    title, price, stars = book(n).values()
    facts = {"UPC": f"a{n * 7919:06x}", "Product Type": "Books", "Tax": f"£{n % 4}.00", "Number of reviews": n % 5}
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    return _framed(
        title,
        f"""<article class="product_page"><div class="row">
        <div class="col-sm-6"><div id="product_gallery"><img src="/covers/{n}.jpg" alt="{title}"></div></div>
        <div class="col-sm-6 product_main"><h1>{title}</h1><p class="price_color">{price}</p>
        <p class="instock availability"><i class="icon-ok"></i> In stock ({n + 2} available)</p>{_stars(stars)}</div>
        </div><div id="product_description" class="sub-header"><h2>Product Description</h2></div>
        <p>Number {n} in a series about the sea, and what the {_WORDS[n % 11]} saw of it.</p>
        <div class="sub-header"><h2>Product Information</h2></div><table class="table table-striped">{rows}</table>
        </article>""",
    )
