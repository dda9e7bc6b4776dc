"""Puts what the corpus holds in place of a page's references, as text and data: URIs, within limits."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from w3lib.url import parse_data_uri

from dql.interactive import sheets
from dql.sources.archives.asset_store import joined
from dql.sources.asset import PERHAPS_SHEET, SHEET, Asset
from dql.sources.page_assets import PageAssets

# Characters for each page. Each use has its own, so that a sheet's unused pictures cannot crowd out the page's.
_ROOM = {"sheets": 8 << 20, "backgrounds": 16 << 20, "pictures": 32 << 20}
_MOST_REPEATED = 4 << 20  # Characters, for the further uses of one picture.
_MOST_READ = 128 << 20  # Bytes, whether or not there is room for them.
_MOST_ADDRESSES = 10_000
_MOST_SHEETS = 500
_DEEPEST_IMPORT = 8
_NOTHING = "data:,"


class Inliner:
    """For one showing of one page."""

    def __init__(self, assets: PageAssets, encoding: str | None) -> None:
        self._assets, self._encoding = assets, encoding
        self._room = dict(_ROOM)
        self._uris: dict[str, str | None] = {}
        self._asked = self._read = self._sheets = 0
        self._spent: Counter[str] = Counter()

    def linked_sheet(self, reference: str) -> str:
        return self._sheet(reference, self._assets.base, self._encoding, ())

    def own_sheet(self, text: str) -> str:
        return "".join(self._filled(sheets.own_template(text), self._assets.base, self._encoding, ()))

    def declarations(self, text: str) -> str:
        return "".join(self._filled(sheets.attribute_template(text), self._assets.base, None, (), "pictures"))

    def picture(self, reference: str) -> str | None:
        if reference.lstrip()[:11].lower() == "data:image/":
            return reference.strip()
        return self._uri(reference, self._assets.base, "image/", "pictures")

    def _sheet(self, reference: str, base: str, encoding: str | None, importers: tuple[str, ...]) -> str:
        self._sheets += 1
        url = joined(base, reference) if reference.strip() else None
        if not url or url in importers or len(importers) > _DEEPEST_IMPORT or self._sheets > _MOST_SHEETS:
            return ""
        asset = _written_out(url) if url.startswith("data:") else self._find(url)
        if not (asset and asset.media_type in (SHEET, PERHAPS_SHEET) and self._take("sheets", len(asset.data))):
            return ""
        text, encoding = sheets.decoded(asset, encoding)
        base = base if asset.url.startswith(("cid:", "data:")) else asset.url  # Nothing can be relative to those.
        return "".join(self._filled(sheets.sheet_template(text), base, encoding, (*importers, url)))

    def _filled(
        self,
        template: sheets.Template,
        base: str,
        encoding: str | None,
        importers: tuple[str, ...],
        use: str = "backgrounds",
    ) -> Iterator[str]:
        fonts = set()
        for piece in template:
            if isinstance(piece, str):
                yield piece
            elif isinstance(piece, sheets.Import):
                yield "".join(f"{condition}{{" for condition in piece.conditions)
                yield self._sheet(piece.reference, base, encoding, importers) + "}" * len(piece.conditions)
            else:
                kind = "image/" if piece.font is None else "font/"
                uri = None if piece.font in fonts else self._uri(piece.reference, base, kind, use)
                if uri and piece.font is not None:
                    fonts.add(piece.font)
                yield f'url("{uri or _NOTHING}")'

    def _uri(self, reference: str, base: str, kind: str, use: str) -> str | None:
        if not (reference.strip() and (url := joined(base, reference))):
            return None
        if url not in self._uris:
            asset = self._find(url)
            self._uris[url] = asset and f"data:{asset.media_type};base64,{b64encode(asset.data).decode()}"
        uri = self._uris[url] or ""
        if not uri.startswith(f"data:{kind}") or self._spent[url] > _MOST_REPEATED or not self._take(use, len(uri)):
            return None
        self._spent[url] += len(uri)
        fragment = reference.strip().partition("#")[2]  # It picks one of the views of an SVG.
        return f"{uri}#{quote(fragment, errors='replace')}" if fragment and uri.startswith("data:image/svg") else uri

    def _find(self, url: str) -> Asset | None:
        self._asked += 1
        if self._asked > _MOST_ADDRESSES or self._read > _MOST_READ or not (asset := self._assets.find(url)):
            return None
        self._read += len(asset.data)
        return asset

    def _take(self, use: str, size: int) -> bool:
        if fits := size <= self._room[use]:
            self._room[use] -= size
        return fits


def _written_out(url: str) -> Asset | None:
    with suppress(ValueError):
        parsed = parse_data_uri(url)
        return Asset(url, parsed.media_type.lower(), parsed.data, parsed.media_type_parameters.get("charset"))
    return None
