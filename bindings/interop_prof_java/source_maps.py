"""Reads the source map (JSR 45) of a Kotlin class, which says where its inlined lines came from."""

import re
from dataclasses import dataclass
from functools import lru_cache

_STRATUM = re.compile(r"^\*S (\w+)\n(.*?)(?=^\*[SE])", re.MULTILINE | re.DOTALL)
_FILE = re.compile(r"^\+ (\d+) (.+)\n(.+)", re.MULTILINE)
_LINES = re.compile(r"^(\d+)#(\d+)(?:,(\d+))?:(\d+)(?:,(\d+))?$", re.MULTILINE)


@dataclass(frozen=True)
class Origin:
    file: str
    type: str
    line: int

    @property
    def is_generated(self) -> bool:
        return self.type == "kotlin.jvm.internal.FakeKt"


class Stratum:
    def __init__(self, text: str) -> None:
        self._files = {number: (file, path.replace("/", ".")) for number, file, path in _FILE.findall(text)}
        self._ranges = _LINES.findall(text)

    def find(self, line: int) -> Origin | None:
        """A range maps each of `count` source lines to `step` lines of the class."""
        for first, file, count, start, step in self._ranges:
            offset, width = line - int(start), int(step or 1)
            if 0 <= offset < int(count or 1) * width and file in self._files:
                name, type_name = self._files[file]
                return Origin(name, type_name, int(first) + offset // width)
        return None


@dataclass(frozen=True)
class SourceMap:
    origins: Stratum
    callers: Stratum

    def find(self, line: int) -> tuple[Origin | None, Origin | None]:
        """Where a line was written and, if in an inline function, the outermost call that was inlined."""
        return self.origins.find(line), self.callers.find(line)


@lru_cache(maxsize=256)
def read_source_map(text: str) -> SourceMap:
    strata = dict(_STRATUM.findall(text))
    return SourceMap(Stratum(strata.get("Kotlin", "")), Stratum(strata.get("KotlinDebug", "")))
