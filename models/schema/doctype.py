"""Keeps the parser from the DTD that a document names for itself."""

import re

PROLOG = re.compile(r"(?:\s+|<!--.*?-->|<\?.*?\?>)*+", re.DOTALL)
_DOCTYPE = re.compile(r"""<!DOCTYPE\s+[^\s\[>]+(?:\s+(?:SYSTEM|PUBLIC)(?:\s*(?:"[^"]*"|'[^']*'))+)?""")


def with_dtd(text: str, url: str | None) -> str:
    """The document with the DTD at `url`, or none, in place of any it names. Every line keeps its number."""
    body = PROLOG.sub("", text, count=1)
    prolog = text[: len(text) - len(body)]
    opening = f'<!DOCTYPE any SYSTEM "{url}"' if url else "<!DOCTYPE any"
    if doctype := _DOCTYPE.match(body):
        return prolog + opening + "\n" * doctype[0].count("\n") + body[doctype.end() :]
    return f"{prolog}{opening}>{body}" if url else text
