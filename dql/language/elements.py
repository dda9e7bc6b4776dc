"""The names of the web's elements, by which a stray word in a selector is told from a tag."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from dql.language import css
from dql.language.tree import Syntax

HTML = frozenset(
    """
    a abbr acronym address applet area article aside audio b base basefont bdi bdo bgsound big blink blockquote body br
    button canvas caption center cite code col colgroup data datalist dd del details dfn dialog dir div dl dt em embed
    fieldset figcaption figure font footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img
    input ins kbd keygen label legend li link listing main map mark marquee math menu menuitem meta meter nav nobr
    noembed noframes noscript object ol optgroup option output p param picture plaintext pre progress q rb rp rt rtc
    ruby s samp script search section select selectedcontent slot small source span strike strong style sub summary sup
    svg table tbody td template textarea tfoot th thead time title tr track tt u ul var video wbr xmp
    """.split()
)
# Those of SVG and MathML that hold others, and those of FEED(…).
_OTHERS = frozenset(
    """
    circle clippath defs desc ellipse filter foreignobject g image line lineargradient marker mask metadata path pattern
    polygon polyline radialgradient rect stop switch symbol text textpath tspan use
    annotation menclose mfenced mfrac mi mn mo mover mpadded mroot mrow msqrt mstyle msub msubsup msup mtable mtd mtext
    mtr munder munderover semantics  feed item
    """.split()
)


def is_known(name: str) -> bool:
    return name.lower() in HTML or name.lower() in _OTHERS


def doubtful_words(root: Syntax) -> Iterator[css.Tag]:
    """Words after a piece of HTML that name no element, as in `img lacks alt`. Only the pages can tell."""
    for selector in root.walk():
        for before, compound in pairwise(selector.compounds) if isinstance(selector, css.Selector) else ():
            match compound:
                case css.Compound(combinator=" ", parts=[css.Tag(name=str(name), is_escaped=False) as tag]):
                    if name.isalpha() and not is_known(name) and _is_html(before):
                        yield tag


def stray_word(selector: css.Selector, in_braces: bool) -> css.Tag | None:
    """A word that stands where an operator would, such as CONTAINS, and is the name of no element.

    XML can have any tag, so it takes capitals among small letters, or HTML on both sides, to be sure.
    """
    compounds = selector.compounds
    for place, compound in enumerate(compounds):
        match compound.parts:
            case [css.Tag(name=str(name), namespace=None, is_escaped=False) as tag] if name.isalpha():
                if is_known(name):
                    continue
            case _:
                continue
        before = [compounds[place - 1]] if place and compound.combinator == " " else []
        beside = before + [each for each in compounds[place + 1 : place + 2] if each.combinator == " "]
        html = [each for each in beside if _is_html(each)]
        if name.isupper() and any(not str(each).isupper() for each in (beside if len(beside) == 2 else html)):
            return tag
        if len(html) == 2 and (name.isupper() or not in_braces):
            return tag
    return None


def _is_html(compound: css.Compound) -> bool:
    first = compound.parts[0]
    return (first.name or "").lower() in HTML if isinstance(first, css.Tag) else isinstance(first, css.Id | css.Class)
