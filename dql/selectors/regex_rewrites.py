"""How to say in RE2 what a pattern says in the syntax of Python, Perl or JavaScript."""

from __future__ import annotations

import re

_ESCAPE = r"\\(?:Q.*?(?:\\E|\Z)|[pPxu]\{[^}]*\}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|x[\da-fA-F]{2}|[pP]\w|k<\w+>|\d+|.)"
_TOKEN = re.compile(
    rf"{_ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|\(\?#[^)]*\)|\(\?P=\w+\)"
    r"|\(\?(?:<?[=!]|>|P?<\w+>|[a-zA-Z-]*[:)])|\(\??|(?:[*+?]|\{(?:\d+,?\d*|,\d+)\})[?+]?|.",
    re.DOTALL,
)
_FLAGS = re.compile(r"\(\?([aiLmsuxU]+)([:)])")
_SPELLINGS = {r"\Z": r"\z", r"\h": r"[\t\p{Zs}]", r"\R": r"(?:\r\n|\n|\r)", r"\e": r"\x1b"}
_LOOKS = {
    "(?<=": "RE2 has no lookbehind: match that text too, and put the part that you want in a group",
    r"\K": r"RE2 has no \K: put the part that you want in a group",
    "(?=": "RE2 has no lookahead: match that text too, and put the part that you want in a group",
    "(?<!": "RE2 has no negative lookbehind: match what may stand there, as in (?:^|[^$])",
    "(?!": "RE2 has no negative lookahead: match what may stand there, as in (?:[^%]|$)",
}
_TWO_TESTS = "or test for that apart, as in: regexp_matches(text, 'a') AND NOT regexp_matches(text, 'b')"


def has_open_count(pattern: str) -> bool:
    return any(token.startswith("{,") for token in _TOKEN.findall(pattern))


def rewrite(pattern: str) -> tuple[str, list[str]]:
    """The pattern with what can be rewritten, which may not be all, and advice on each construct that RE2 lacks."""
    hints: list[str] = []
    tokens = [_respelt(token, hints) for token in _compact(pattern, hints)]
    tokens = _without_references([token for token in tokens if token], hints)
    hints += [hint for token, hint in _LOOKS.items() if token in tokens]
    tokens = _without_looks(tokens)
    if not _LOOKS.keys().isdisjoint(tokens):
        hints.append(_TWO_TESTS)
    return "".join(tokens), list(dict.fromkeys(hints))


def _compact(pattern: str, hints: list[str]) -> list[str]:
    """The tokens, less the space and comments of a verbose pattern."""
    if not re.match(r"\s*\(\?[a-zA-Z]*x[a-zA-Z]*\)", pattern):
        return _TOKEN.findall(pattern)
    hints.append("RE2 has no verbose flag: leave out the white space and comments")
    tokens = re.findall(rf"#[^\n]*|{_TOKEN.pattern}", pattern, re.DOTALL)
    first, *rest = (token for token in tokens if token[0] != "#" and not token.isspace())
    return [first.replace("x", "").replace("(?)", ""), *rest]


def _respelt(token: str, hints: list[str]) -> str:
    if token in _SPELLINGS:
        hints.append(f"RE2 writes {token} as {_SPELLINGS[token]}")
        return _SPELLINGS[token]
    if token.startswith("(?#"):
        hints.append("RE2 has no comments")
        return ""
    if token == "(?>":
        hints.append("RE2 has no atomic groups, and needs none for speed: use (?:…)")
        return "(?:"
    if token == "(?":
        hints.append("RE2 has no conditions or recursion: write each case out, with | between them")
    elif (flags := _FLAGS.fullmatch(token)) and (kept := re.sub("[aLu]", "", flags[1])) != flags[1]:
        hints.append(r"RE2 has no flags a, L or u: \w and \d are ASCII, and \pL is a letter of any script")
        return f"(?{kept}{flags[2]}".replace("(?)", "")
    elif token[0] in "*+?{" and len(token) > 1:
        return _repetition(token, hints)
    elif token[0] in "[\\":
        return re.sub(_ESCAPE, lambda escape: _code_point(escape[0], hints), token)
    return token


def _repetition(token: str, hints: list[str]) -> str:
    if token.endswith("+"):
        hints.append("RE2 has no possessive quantifiers, and needs none for speed: leave out the last +")
        token = token[:-1]
    if token.startswith("{,"):
        hints.append(r"write {0,n} for at most n, or \{ for a brace")
    if any(len(count) > 4 or int(count) > 1000 for count in re.findall(r"\d+", token)):
        hints.append("RE2 counts up to 1000: use + or *, and test length(…)")
    return token.replace("{,", "{0,")


def _code_point(escape: str, hints: list[str]) -> str:
    if escape[1] not in "uU" or len(escape) == 2:
        return escape
    hints.append(r"RE2 writes a code point as \x{20AC}")
    return rf"\x{{{escape[2:].strip('{}')}}}"


def _captures(token: str) -> bool:
    return bool(re.fullmatch(r"\((?:\?P?<\w+>)?", token))


def _groups(tokens: list[str]) -> dict[int, int]:
    """Where each group opens, and where it closes."""
    groups, opened = {}, []
    for place, token in enumerate(tokens):
        if token[0] == "(" and token[-1] != ")":
            opened.append(place)
        elif token == ")" and opened:
            groups[opened.pop()] = place
    return groups


def _branches(tokens: list[str]) -> bool:
    """Whether a | stands outside every group."""
    groups = _groups(tokens).items()
    return any(token == "|" and not any(a < n < b for a, b in groups) for n, token in enumerate(tokens))


def _uncaptured(tokens: list[str]) -> list[str]:
    plain = ["(?:" if _captures(token) else token for token in tokens]
    return ["(?:", *plain, ")"] if _branches(plain) else plain


def _without_references(tokens: list[str], hints: list[str]) -> list[str]:
    groups = _groups(tokens)
    bodies: dict[str, list[str]] = {}
    for number, start in enumerate(sorted(start for start in groups if _captures(tokens[start])), 1):
        body, name = tokens[start + 1 : groups[start]], tokens[start].strip("(?>").partition("<")[2]
        bodies |= dict.fromkeys([rf"\{number}", f"(?P={name})", rf"\k<{name}>"], body)
    result = []
    for token in tokens:
        if re.fullmatch(r"\\[1-9]|\(\?P=\w+\)|\\k<\w+>", token):
            hints.append("RE2 has no back-references: repeat the group's pattern, though the two may then differ")
            hints.append("if they must be the same, write each case out, or compare groups from regexp_extract(…)")
            body = ["(?:" if _captures(each) else each for each in bodies.get(token, [token])]
            result += body if len(body) == 1 else ["(?:", *body, ")"]
        else:
            result.append(token)
    return result


def _without_looks(tokens: list[str]) -> list[str]:
    """A lookbehind at the start and a lookahead at the end become text round a group."""
    flags = tokens[:1] if tokens and re.fullmatch(r"\(\?[a-zA-Z-]+\)", tokens[0]) else []
    middle = tokens[len(flags) :]
    before: list[str] | None = []
    after: list[str] | None = []
    if _branches(middle):
        return tokens
    if r"\K" in middle and not any(a < middle.index(r"\K") < b for a, b in _groups(middle).items()):
        before, middle = _uncaptured(middle[: middle.index(r"\K")]), middle[middle.index(r"\K") + 1 :]
    elif middle and middle[0] in ("(?<=", "(?<!") and (end := _groups(middle).get(0)):
        before, middle = _as_text(middle[0], middle[1:end], "^"), middle[end + 1 :]
    start = next((start for start, end in _groups(middle).items() if end == len(middle) - 1), None)
    if start is not None and middle[start] in ("(?=", "(?!"):
        after, middle = _as_text(middle[start], middle[start + 1 : -1], "$"), middle[:start]
    if before is None or after is None or not middle or not (before or after):
        return tokens
    return [*flags, *before, *(middle if any(map(_captures, middle)) else ["(", *middle, ")"]), *after]


def _as_text(opener: str, body: list[str], edge: str) -> list[str] | None:
    """None for a negative one of more than a character."""
    if opener.endswith("="):
        return _uncaptured(body)
    if len(body) != 1 or body[0] in (".", "^", "$", r"\b", r"\B", r"\A", r"\z") or body[0].startswith(r"\Q"):
        return None
    [one] = body
    if one.startswith("[^"):
        other = "[" + "\\" * one.startswith("[^^") + one[2:]
    else:
        other = "[^" + (one[1:] if one[0] == "[" else one + "]")
    return ["(?:", other, "|", edge, ")"]
