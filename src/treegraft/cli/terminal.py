"""Text that is safe to show, whatever page or file name it came from."""

import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with an escape for every character that could steer the terminal, or that it lacks."""
    encoding, tame = sys.stdout.encoding or "utf-8", _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    return tame.encode(encoding, "backslashreplace").decode(encoding)
