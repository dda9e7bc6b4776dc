"""A small site with the traps of real ones: a director who also writes, a label in a text, a title cut short."""

FILMS = [
    ("Low Water", "Ida Marsh", "Ida Marsh", ["Ned Reef", "Una Cove", "Ida Marsh"], "3 May 2021", "$1,250.50"),
    ("The Last Ferry", "Otto Quay", "Pia Sound", ["Una Cove", "Sam Shoal"], "14 June 2019", "$980"),
    ("Salt and Rope", "Ray Fjord", "Eve Firth", ["Kit Bay", "Ned Reef", "Lu Skerry", "Al Spit"], "1 July 2020", "$47"),
    ("North Pier", "Pia Sound", "Otto Quay", ["Al Spit", "Kit Bay"], "30 March 2018", "$12,000"),
]


def film(number):
    title, director, writer, cast, day, takings = FILMS[number]
    rows = "".join(f"<tr><td><a href='/people/{name[:2]}'>{name}</a><td>Part {n}" for n, name in enumerate(cast))
    return f"""<!doctype html><title>Films</title><nav><a href=/>Home</a> <a href=/new>New</a></nav>
<main><h1 title="{title}">{title[:6]}…</h1><img class=poster src=/posters/{number}.png width=40 height=40>
<p class=blurb>With {cast[0]} and {cast[1]}.</p>
<div class=credit><b>Director:</b> <a href=/d{number}>{director}</a></div>
<div class=credit><b>Writer:</b> <a href=/w{number}>{writer}</a></div>
<p class=phone>Phone: 555-010{number}</p><p class=released>{day}</p><p class=takings>{takings}</p>
<p class=studio>Studio {"ABCD"[number]}<br>Harbour Road {number + 1}</p>
<table class=cast>{rows}</table></main><footer>All about films</footer>"""


PAGES = {f"{number}.html": film(number) for number in range(len(FILMS))}
