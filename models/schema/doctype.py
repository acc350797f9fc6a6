"""Keeps the parser from the DTD that a document names for itself."""

import re

PROLOG = re.compile(r"(?:\s+|<!--.*?-->|<\?.*?\?>)*+", re.DOTALL)
BALLAST_URL, BALLAST_BYTES = "treegraft://ballast", 2_000_000
BALLAST = f'<!ENTITY % treegraft.ballast SYSTEM "{BALLAST_URL}">%treegraft.ballast;'
"""A long comment to read before a DTD. libxml2 lets entities expand to five times the files it has read,
which is too little for DITA's modules. This allows them 10 MB more, and still stops a bomb at once.
"""
_DOCTYPE = re.compile(r"""<!DOCTYPE\s+[^\s\[>]+(?:\s+(?:SYSTEM|PUBLIC)(?:\s*(?:"[^"]*"|'[^']*'))+)?""")


def with_dtd(text: str, url: str | None) -> str:
    """The document with the DTD at `url`, or none, in place of any it names. Every line keeps its number."""
    body = PROLOG.sub("", text, count=1)
    prolog = text[: len(text) - len(body)]
    opening = f'<!DOCTYPE any SYSTEM "{url}"' if url else "<!DOCTYPE any"
    if doctype := _DOCTYPE.match(body):
        rest = body[doctype.end() :]
        if url:
            rest = rest.replace("[", f"[{BALLAST}", 1) if rest.lstrip()[:1] == "[" else f"[{BALLAST}]{rest}"
        return prolog + opening + "\n" * doctype[0].count("\n") + rest
    return f"{prolog}{opening}[{BALLAST}]>{body}" if url else text
