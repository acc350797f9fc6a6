"""The bytes of an XML or DTD file as text, however an editor saved them."""

import codecs
import re

from w3lib.encoding import resolve_encoding

from treegraft.models.errors import UserError

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_SIGNATURES = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
    ((b"<\0",), "utf-16-le"),
    ((b"\0<",), "utf-16-be"),
)
_DECLARED = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*\?>")


def decode_xml(data: bytes, name: str) -> str:
    """The file's text without its XML declaration, with every line keeping its number."""
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{name}, line {line}: the file is not valid {encoding}. "
            "Save it as UTF-8, or name its encoding in the XML declaration."
        ) from None
    except (LookupError, UnicodeError):
        raise UserError(f"{name}, line 1: unknown encoding {encoding}. Save the file as UTF-8.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)


def _encoding_of(data: bytes) -> str:
    for marks, encoding in _SIGNATURES:
        if data.startswith(marks):
            return encoding
    declared = _DECLARED.match(data)
    # A declaration that reads as ASCII is not in UTF-16, whatever it says.
    if declared is None or declared[1].lower().startswith((b"utf-16", b"utf-32")):
        return "utf-8"
    # As in a browser, Latin-1 stands for Windows-1252, and other old names for their supersets.
    return resolve_encoding(declared[1].decode()) or declared[1].decode()
