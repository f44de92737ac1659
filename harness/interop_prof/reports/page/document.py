"""Puts markup, styles, scripts and content into one file that works offline."""

import base64
import gzip
import hashlib
import html
import json
import math
from collections.abc import Iterable
from pathlib import Path
from string import Template
from typing import Any

PAGE = Path(__file__).parent


def scripts(*names: str) -> list[Path]:
    return [PAGE / "scripts" / f"{name}.js" for name in names]


FLAME_STYLES = [PAGE / "base.css", PAGE / "flame.css"]
FLAME_SCRIPTS = scripts("units", "elements", "colours", "tip", "opening", "flametree", "flamegraph")
"""What any page with a flame graph starts from."""


def offline_document(
    markup: Path, styles: Iterable[Path], code: Iterable[Path], headline: str, content: dict[str, Any]
) -> str:
    """`markup` is the page's body. It has a hidden `main`, and may use `$headline`.

    The scripts share one scope, in their order. The last calls `openPage`, which hands it `content`.
    """
    style, script = ("\n".join(map(_read, files)) for files in (styles, code))
    return Template(_read(PAGE / "document.html")).substitute(
        body=Template(_read(markup)).substitute(headline=html.escape(headline)),
        style=style,
        style_digest=_digest(style),
        script=script,
        script_digest=_digest(script),
        content=_packed(content),
    )


def finite(value: float | None) -> float | None:
    """JSON has no infinity, and a counter can divide by zero."""
    return value if value is not None and math.isfinite(value) else None


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _digest(text: str) -> str:
    """The Content-Security-Policy admits the one script and the one style that have these."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _packed(content: dict[str, Any]) -> str:
    """In base64, no name from the user's program ever meets the HTML parser."""
    text = json.dumps(content, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode("ascii"), compresslevel=6, mtime=0)).decode()
