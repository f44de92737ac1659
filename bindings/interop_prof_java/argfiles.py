"""Splits an @file into words as the launcher does, to learn which program a command line names."""

import os
import re
from pathlib import Path

from interop_prof.errors import ProfilerError

# A quotation ends at its quote or with the line; a backslash in it escapes, or joins the next line.
QUOTED = re.compile(r"""(["'])((?:\\[\r\n][ \t\r\n\f]*|\\.|(?!\1)[^\\\r\n])*)\1?""")
WORD_OR_COMMENT = re.compile(rf"""(?:{QUOTED.pattern}|[^ \t\r\n\f"'#])+(?P<cut>#[^\r\n]*)?|#[^\r\n]*""")
ESCAPE = re.compile(r"\\(?:[\r\n][ \t\r\n\f]*|(.))")
ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", None: ""}


def read_argfile(path: Path) -> list[str] | None:
    """The file's words, or None for a pipe: reading that would leave nothing for the launcher."""
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            return None
        return split(os.fsdecode(path.read_bytes()))
    except OSError as error:
        raise ProfilerError(
            f"The argument file {path} cannot be read: {error.strerror}. Check the path after the @."
        ) from error


def split(text: str) -> list[str]:
    # The launcher drops a word that runs into a comment.
    words = (match[0] for match in WORD_OR_COMMENT.finditer(text) if not match["cut"])
    return [QUOTED.sub(unquote, word) for word in words if not word.startswith("#")]


def unquote(quotation: re.Match[str]) -> str:
    return ESCAPE.sub(lambda escape: ESCAPED.get(escape[1], escape[1]), quotation[2])
