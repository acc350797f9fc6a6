"""Split markup into tags and text, for the few pages that must be rewritten before they are parsed."""

import re

_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+"""

TOKEN = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    rb"|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    rb"|(?=<(?P<raw>script|style|iframe|noembed|noframes|xmp)[\s>])"
    rb"<" + _ATTRIBUTES + rb"(?<!/)>.*?(?:</(?P=raw)\s*>|\Z)"
    rb"|<(?P<closing>/)?(?P<name>[a-z][^\s/>]*+)" + _ATTRIBUTES + rb">?"
    rb"|.[^<]*+",
    re.DOTALL | re.IGNORECASE,
)
"""A comment, a CDATA section, a whole element of raw text, a tag or text. What is unfinished runs to the end.

So every byte is in one match, and none is searched twice.
"""
