"""Attribute selectors that meet SVG and MathML, where the parser gives names a namespace or capitals."""

from __future__ import annotations

import re

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.selectors.filters import Filter, keep
from dql.selectors.html.elements import namespace
from dql.util.text import ascii_lower

# https://html.spec.whatwg.org/multipage/parsing.html#adjust-foreign-attributes, and the two tables before it.
_NAMESPACED = frozenset(
    """xlink:actuate xlink:arcrole xlink:href xlink:role xlink:show xlink:title xlink:type xml:lang xml:space xmlns
    xmlns:xlink""".split()
)
_CAPITALISED = frozenset(
    """attributename attributetype basefrequency baseprofile calcmode clippathunits definitionurl diffuseconstant
    edgemode filterunits glyphref gradienttransform gradientunits kernelmatrix kernelunitlength keypoints keysplines
    keytimes lengthadjust limitingconeangle markerheight markerunits markerwidth maskcontentunits maskunits numoctaves
    pathlength patterncontentunits patterntransform patternunits pointsatx pointsaty pointsatz preservealpha
    preserveaspectratio primitiveunits refx refy repeatcount repeatdur requiredextensions requiredfeatures
    specularconstant specularexponent spreadmethod startoffset stddeviation stitchtiles surfacescale systemlanguage
    tablevalues targetx targety textlength viewbox viewtarget xchannelselector ychannelselector zoomandpan""".split()
)
# https://html.spec.whatwg.org/multipage/semantics-other.html#case-sensitivity-of-selectors
_CASELESS_VALUES = frozenset(
    """accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare defer dir
    direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref noresize
    noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign valuetype
    vlink""".split()
)


def is_ordinary(part: css.Attribute) -> bool:
    name = ascii_lower(part.name)
    return part.namespace is None and name not in _NAMESPACED and name not in _CAPITALISED


def attribute_filter(part: css.Attribute) -> Filter:
    wanted = ascii_lower(part.name)

    def is_named(name: str, in_html: bool) -> bool:
        if not in_html and name in _NAMESPACED:
            return part.namespace == "*" and name.rpartition(":")[2] == wanted
        return ascii_lower(name) == wanted

    def test(page: Page, node: RawNode) -> bool:
        in_html = namespace(page, node) == "html"
        folds = part.flag == "i" or (in_html and wanted in _CASELESS_VALUES and part.namespace is None)
        fold = ascii_lower if folds else str
        values = (value for name, value in page.tree.attributes(node).items() if is_named(name, in_html))
        return any(compare(fold(value), part.operator, fold(part.value)) for value in values)

    return keep(test)


def compare(value: str, operator: str, wanted: str) -> bool:
    match operator:
        case "":
            return True
        case "=":
            return value == wanted
        case "|=":
            return f"{value}-".startswith(f"{wanted}-")
        case _ if not wanted:
            return False
        case "~=":
            return wanted in re.split("[ \t\n\f\r]", value)
        case "^=":
            return value.startswith(wanted)
        case "$=":
            return value.endswith(wanted)
    return wanted in value
