"""Pairs the brackets of an OpenCL kernel's body, and notes where in them each word stands."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from interop_prof.runfile.kernel_accesses.opencl_source import is_word

CLOSERS = {"(": ")", "[": "]", "{": "}", "#if": "#endif"}


@dataclass
class Bracket:
    start: int
    in_macro: bool
    in_conditional: bool
    commas: int = 0


class Brackets:
    def __init__(self, tokens: list[str], macros: Container[str]) -> None:
        self._tokens, self._macros = tokens, macros
        self.partners: dict[int, int] = {}
        self.words: dict[str, list[tuple[int, Bracket, int]]] = defaultdict(list)
        """Each use of a word: its position, the bracket around it, and which argument it is in there."""
        self.are_paired = tokens[:1] == ["{"] and self._scan()

    def _scan(self) -> bool:
        brackets = [Bracket(0, False, False)]
        for at, token in enumerate(self._tokens[1:], 1):
            if token in CLOSERS:
                brackets.append(self._open(at, brackets[-1]))
            elif token in CLOSERS.values():
                start = brackets.pop().start
                self.partners |= {start: at, at: start}
                if token != CLOSERS[self._tokens[start]] or not brackets:
                    return token == "}" and not brackets
            elif is_word(token) and self._tokens[at - 1] not in (".", "->"):
                self.words[token].append((at, brackets[-1], brackets[-1].commas))
            brackets[-1].commas += token == ","
        return False

    def _open(self, at: int, outer: Bracket) -> Bracket:
        is_macro = self._tokens[at] == "(" and self._tokens[at - 1] in self._macros
        return Bracket(at, outer.in_macro or is_macro, outer.in_conditional or self._tokens[at] == "#if")
