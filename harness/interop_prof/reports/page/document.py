"""Puts the markup, styles, scripts and content into one file."""

import base64
import gzip
import hashlib
import html
import json
import math
from pathlib import Path
from string import Template
from typing import Any

PAGE = Path(__file__).parent
STYLES = ("page", "timeline")
SCRIPTS = (
    *("units", "elements", "colours", "tip", "account", "summary"),
    *("tracks", "lanes", "viewport", "axis", "painter", "overview", "gestures", "details", "notices"),
    *("timeline", "flame", "table", "tables", "main"),
)
"""They share one scope, in this order."""


def assemble(headline: str, content: dict[str, Any]) -> str:
    style = "\n".join(_read(f"{name}.css") for name in STYLES)
    script = "\n".join(_read(f"scripts/{name}.js") for name in SCRIPTS)
    return Template(_read("page.html")).substitute(
        headline=html.escape(headline),
        style=style,
        style_digest=_digest(style),
        script=script,
        script_digest=_digest(script),
        content=_packed(content),
    )


def finite(value: float | None) -> float | None:
    """JSON has no infinity, and a counter can divide by zero."""
    return value if value is not None and math.isfinite(value) else None


def _read(name: str) -> str:
    return (PAGE / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    """The Content-Security-Policy admits the one script and the one style that have these."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _packed(content: dict[str, Any]) -> str:
    """In base64, no name from the user's program ever meets the HTML parser."""
    text = json.dumps(content, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode("ascii"), compresslevel=6, mtime=0)).decode()
