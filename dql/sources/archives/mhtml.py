"""MHTML: one saved page with its frames and assets, as a MIME message."""

from __future__ import annotations

import email
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import cast

from dql.sources.asset import Held, Keep, may_be_asset
from dql.sources.document import CUT_SHORT, Document, Unreadable
from dql.sources.responses import Response, moment


def read_mhtml(data: bytes, keep: Keep | None = None) -> Iterator[Document | str]:
    """`keep` is given the parts that may be assets."""
    message = email.message_from_bytes(data.removeprefix(BOM_UTF8))
    if "content-type" not in message or (message.get_content_maintype() == "multipart" and not message.is_multipart()):
        raise Unreadable("it holds no MIME parts")
    cut_short = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
    parts = [part for part in message.walk() if not part.is_multipart()]
    for number, part in enumerate(parts, 1):
        url = "".join(str(part.get("content-location", "")).split())
        response = Response(url, str(part.get("content-type", "")), None, _saved(message))
        body = cast(bytes, part.get_payload(decode=True))
        if keep and body and may_be_asset(response):
            content_id = str(part.get("content-id", "")).strip().strip("<>")
            for address in filter(None, (url.lstrip("/"), content_id and f"cid:{content_id}")):
                keep(Held(response._replace(url=address), body))
        if cut_short and number == len(parts):
            yield Document("" if response.reason_to_pass() else url, problem=CUT_SHORT)
        elif reason := response.reason_to_pass(body):
            yield reason
        else:
            document = response.document(body, "its MIME part is corrupt" if part.defects else None)
            yield document._replace(name=url or f"part {number}")


def _saved(message: Message) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return moment(parsedate_to_datetime(str(message.get("date", ""))).isoformat())
    return None
