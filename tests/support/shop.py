"""A small site with two page types in one frame."""

LOGIN = "<title>Sign in</title><form class='login'><input name='user'><input type='password'></form>"


def framed(title, content):
    return f"""<!doctype html><title>{title}</title>
    <header class="top"><nav class="menu"><a href="/">Home</a> <a href="/all">All lamps</a></nav></header>
    <main>{content}</main><footer class="bottom"><p class="legal">Since 1990</p></footer>"""


def product(n):
    letter = chr(ord("A") + n % 26)
    sale = '<em class="sale">On sale</em>' if n % 3 == 0 else ""
    colour = f"<tr><th>Colour</th><td>Shade {letter}</td></tr>" if n % 2 else ""
    reviews = "".join(
        f'<li class="review"><span class="author">Reader {n}.{k}</span><q class="words">Opinion {n}.{k}</q></li>'
        for k in range(1 + n % 3)
    )
    return framed(
        f"Lamp {letter}",
        f"""<div class="product"><h1>Lamp {letter}</h1><span class="price">${10 + n}.50</span>{sale}
        <table class="facts">{colour}<tr><th>Weight</th><td>{n + 1} kg</td></tr>
        <tr><th>Maker</th><td>Ours</td></tr></table><ul class="reviews">{reviews}</ul></div>""",
    )


def recipe(n):
    steps = "".join(f'<li class="step">Do thing {n}.{k}</li>' for k in range(2 + n % 2))
    return framed(
        f"Dish {n}",
        f"""<article class="recipe"><h1>Dish {n}</h1><p class="cook">Cook {n}</p>
        <ol class="method">{steps}</ol></article>""",
    )


def products(count):
    return {f"p{n:03}.html": product(n) for n in range(count)}


def recipes(count):
    return {f"r{n:03}.html": recipe(n) for n in range(count)}
