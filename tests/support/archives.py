"""Makes small archives of each format."""

import gzip
import io
import json
import tarfile
import zipfile


def record(block, url="http://a.example/", kind="response", content_type="application/http", extra=""):
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2024-03-01T12:00:00Z\r\n{extra}"
    return f"{head}Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def response(body, url="http://a.example/", *headers, status=200, content_type="text/html", extra=""):
    head = "\r\n".join([f"HTTP/1.1 {status} X", f"Content-Type: {content_type}", *headers, "", ""])
    return record(head.encode() + body, url, extra=extra)


def chunked(body):
    chunks = [body[at : at + 7] for at in range(0, len(body), 7)]
    return b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return file.getvalue()


def har(*contents):
    entries = [
        {
            "startedDateTime": "2024-03-01T13:00:00+01:00",
            "request": {"url": f"http://a.example/{number}"},
            "response": {"status": 200, "headers": [], "content": {"mimeType": "text/html", **content}},
        }
        for number, content in enumerate(contents)
    ]
    return json.dumps({"log": {"entries": entries}}).encode()


def mhtml(*pages):
    head = b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="B"\r\n\r\n'
    part = b"--B\r\nContent-Type: text/html\r\nContent-Location: http://a.example/%d\r\n\r\n%s\r\n"
    return head + b"".join(part % each for each in enumerate(pages)) + b"--B--\r\n"


def cached(key, url, body, headers=b"Content-Type: text/html", status=200, gzipped=False):
    files = {
        "meta": repr({"url": url, "status": status, "response_url": url, "timestamp": 1709294400.0}).encode(),
        "pickled_meta": b"no pickle",
        "request_body": b"",
        "response_headers": headers,
        "response_body": body,
    }
    folder = f"cache/spider/{key * 2}/{key * 40}"
    return {f"{folder}/{name}": gzip.compress(data) if gzipped else data for name, data in files.items()}


def revisit(url, *headers, status=200, content_type="text/html", profile="identical-payload-digest", **fields):
    """In a field's name, _ stands for -. With no status, it holds no HTTP headers."""
    fields["Profile"] = f"http://netpreserve.org/warc/1.1/revisit/{profile}"
    typed = [f"Content-Type: {content_type}"] if content_type else []
    block = "\r\n".join([f"HTTP/1.1 {status} X", *typed, *headers, "", ""]) if status else ""
    return record(block.encode(), url, "revisit", extra=warc_fields(**fields)).replace(b"2024-03", b"2024-04", 1)


def warc_fields(**fields):
    return "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
