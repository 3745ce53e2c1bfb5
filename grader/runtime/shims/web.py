"""Downloads by urllib and requests: data and pictures have stand-ins, the rest fails at once."""

from __future__ import annotations

import email.message
import io
import re
import urllib.error
import urllib.request
import urllib.response
from pathlib import Path
from typing import Any

from ..patching import Function, replace, when_imported
from .names import ADDRESS
from .paths import resolver

# Addresses that give a table without naming a file.
SHARED_TABLE = re.compile(r"(drive|docs)\.google\.com|[?&](format|output)=csv|[?&]dl=1")
OFFLINE = "A notebook cannot use the internet while it is graded: {}"


def install() -> None:
    replace(urllib.request.OpenerDirector, "open", _open)
    when_imported("requests.adapters", lambda m: replace(m.HTTPAdapter, "send", _send))


def offline(what: str) -> OSError:
    return urllib.error.URLError(OFFLINE.format(what))


def _download(address: str) -> bytes | None:
    file = resolver.to_read(address, table=bool(SHARED_TABLE.search(address)))
    return None if file is address else Path(file).read_bytes()


def _open(original: Function, opener: Any, fullurl: Any, *args: Any, **kwargs: Any) -> Any:
    address = getattr(fullurl, "full_url", fullurl)
    if not ADDRESS.match(address):
        return original(opener, fullurl, *args, **kwargs)
    content = _download(address)
    if content is None:
        raise offline(address)
    return urllib.response.addinfourl(io.BytesIO(content), email.message.Message(), address, 200)


def _send(original: Function, adapter: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
    import requests

    content = _download(request.url)
    if content is None:
        raise requests.ConnectionError(OFFLINE.format(request.url))
    response = requests.Response()
    response.status_code, response.reason, response.encoding = 200, "OK", "utf-8"
    response.url, response.request, response.raw = request.url, request, io.BytesIO(content)
    return response
