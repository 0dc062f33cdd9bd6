"""An experiment inside a PNG, an SVG or an HTML page."""

import html
import re
import struct
import zlib
from typing import BinaryIO

from mcgui.base.errors import SettingsError

MAX_EXPERIMENT = 32_000_000  # bytes: the longest table, with room for its escapes
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_KEYWORD = b"mcgui\0"
_AFTER_HEADER = 33  # bytes of the signature and the header chunk, which must come first
_NONE_INSIDE = "This file has no experiment in it. mcgui did not make it, or another program has saved over it."
TOO_LARGE = f"The experiment is larger than {MAX_EXPERIMENT // 10**6} MB, which is the limit."
_MOST_CHUNKS = 100_000  # so that a file of empty chunks cannot stall the search
_CHUNK_OVERHEAD = 100  # bytes allowed for the keyword and the flags before the text
_MOST_ENTITIES = 4_000_000  # each is an object while it is decoded; this allows a pair of &quot; for every cell
_LONGEST_ENTITY = 6  # bytes that one escaped character can take, as &quot; does


def into_png(png: bytes, experiment: str) -> bytes:
    body = b"iTXt" + _KEYWORD + b"\0\0\0\0" + experiment.encode()
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    return png[:_AFTER_HEADER] + chunk + png[_AFTER_HEADER:]


def as_element(experiment: str) -> str:
    """Returns the element that carries an experiment in SVG and in HTML."""
    return f'<experiment xmlns="urn:mcgui">{html.escape(experiment, quote=False)}</experiment>'


def into_svg(svg: bytes, experiment: str) -> bytes:
    start = svg.index(b">", svg.index(b"<svg")) + 1
    return svg[:start] + b"\n<metadata>" + as_element(experiment).encode() + b"</metadata>" + svg[start:]


def from_png(file: BinaryIO) -> bytes:
    """Walks the chunks without decoding the picture. Other programs may have rewritten ours as another kind of text."""
    file.seek(len(PNG_SIGNATURE))
    for _ in range(_MOST_CHUNKS):
        if len(head := file.read(8)) < 8:
            raise SettingsError("This PNG is damaged: it ends too early.")
        length, kind = struct.unpack(">I4s", head)
        if kind == b"IEND":
            break
        start = file.read(min(length, len(_KEYWORD)))
        if kind not in (b"iTXt", b"tEXt", b"zTXt") or start != _KEYWORD:
            file.seek(length - len(start) + 4, 1)
            continue
        if length > MAX_EXPERIMENT + _CHUNK_OVERHEAD:
            raise SettingsError(TOO_LARGE)
        body = file.read(length - len(start))
        if file.read(4) != struct.pack(">I", zlib.crc32(kind + start + body)):
            raise SettingsError("This PNG is damaged: the experiment in it fails its checksum.")
        packed = kind == b"zTXt" or (kind == b"iTXt" and body[:1] == b"\1")
        body = body[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else body[packed:]
        try:
            return zlib.decompressobj().decompress(body, MAX_EXPERIMENT + 1) if packed else body
        except zlib.error:
            raise SettingsError("This PNG is damaged: the experiment in it cannot be unpacked.") from None
    raise SettingsError(_NONE_INSIDE)


def from_svg(svg: bytes) -> bytes:
    """Searches the text of an SVG or an HTML page, so that no XML parser meets a stranger's entities."""
    opening = re.search(rb"<(?:\w{1,20}:)?experiment(?:\s[^<>]{0,200})?>", svg) if b"urn:mcgui" in svg else None
    if not opening:
        raise SettingsError(_NONE_INSIDE)
    if (end := svg.find(b"</", opening.end())) < 0:
        raise SettingsError("This file is damaged: it ends too early.")
    entities = svg.count(b"&", opening.end(), end)
    if entities > _MOST_ENTITIES or end - opening.end() > MAX_EXPERIMENT + _LONGEST_ENTITY * entities:
        raise SettingsError(TOO_LARGE)
    return html.unescape(svg[opening.end() : end].decode(errors="replace")).encode()
