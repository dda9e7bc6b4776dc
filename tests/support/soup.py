"""Random tag soup: tags in any order, closed or not, as no author means to write them."""

_TABLE = "table table table caption colgroup col col tbody thead tfoot tr tr td td th input input form".split()
_BLOCKS = (
    "div p p ul li dl dd dt h1 h2 pre listing center address button hr br img image span x-y ruby rt rp rb".split()
)
_FORMATTING = "a a b b i nobr font em object marquee p div".split()
_FORMS = "form input select select option option optgroup hr textarea button keygen datalist label".split()
_FOREIGN = "svg svg math mi mtext annotation-xml foreignObject desc title g clippath font p br".split()
_FRAME = "html head body frameset frame noframes meta link base title style script noscript template template".split()
_RAW = "textarea xmp iframe noembed style script".split()
_COLUMNS = "table colgroup col col col col template".split()
_GROUPS = [_TABLE, _TABLE, _COLUMNS, _BLOCKS, _FORMATTING, _FORMS, _FOREIGN, _FRAME, _RAW]
_ATTRIBUTES = [
    *"id=a id=b CLASS='x' hidden color=red viewbox=1 xlink:href=x title=é a=&amp b='&notit;' type=text".split(),
    *["encoding=text/html", "encoding=Text/HTML", "type=hidden", 'title="</col>"', 'c="\r\n"', "=", '"'],
]
_TYPES = ["type=hidden", 'TYPE="Hidden"', "type = 'hidden'", "type='&#104;idden'", "type=h", "type=' hidden'", ""]
_TEXTS = ["x", "y z", " ", " ", "\n", "\r\n", "é", "&amp;", "&#32;", "&#10;", "&nbsp", "&#x20ac;", "<", "&", "<!--c-->"]
_TEXTS += ["<!-- </col> -->", "<![CDATA[d]]>", "<!x>", "</>", "</ x>", "<!doctype html>", "<?x y?>"]

# The parser has a path for each width of character.
WIDTHS = {"latin-1": "é", "two bytes": "€", "four bytes": "😀"}


def random_soup(random, character):
    """As a list of pieces, one of which is the character."""
    tags = [tag for group in random.sample(_GROUPS, random.randint(1, 3)) for tag in group]
    pieces = [random.choice(["<!doctype html>", ""]), random.choice(["", "<body>", "<table>" * ("table" in tags)])]
    pieces += [_piece(random, random.choice(tags)) for _ in range(random.randint(1, 25))]
    pieces.insert(random.choice([1, len(pieces), random.randint(1, len(pieces))]), f"<!--{character}-->")
    return pieces


def _piece(random, tag):
    kind = random.choice(["start"] * 3 + ["end"] * 2 + ["text"])
    if kind == "text":
        return random.choice(_TEXTS)
    name = random.choice([tag] * 9 + [tag.upper()])
    if kind == "end":
        return f"</{name}{random.choice([''] * 9 + [' ', ' a=b'])}>"
    attributes = [random.choice(_TYPES)] * (tag == "input") + random.choices(_ATTRIBUTES, k=random.choice([0, 0, 1, 2]))
    return f"<{' '.join([name, *attributes])}{random.choice([''] * 9 + [' /'])}>"
