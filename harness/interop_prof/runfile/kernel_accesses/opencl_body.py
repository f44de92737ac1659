"""Judges each use of a pointer in the body of an OpenCL kernel."""

import re

from interop_prof.runfile.kernel_accesses.answers import MAY_WRITE, READS, WRITES
from interop_prof.runfile.kernel_accesses.opencl_brackets import Bracket, Brackets
from interop_prof.runfile.kernel_accesses.opencl_source import CHANGES, Source, is_word

BEFORE_EXPRESSIONS = {"return", "else", "do"}
AFTER_READS = set(") ] } , ; ? : + - * / % & | ^ && || << >> < > <= >= == !=".split())  # noqa: SIM905
BUILTINS = {
    r"vloada?(_half)?\d*": (1, READS),
    r"vstorea?(_half)?\d*(_rt[eznp])?": (2, WRITES),
    r"atom(ic)?_(fetch_)?(add|sub|inc|dec|min|max|and|or|xor|xchg|cmpxchg)(_explicit)?": (0, WRITES),
    r"atomic_(store|exchange|compare_exchange_(strong|weak))(_explicit)?": (0, WRITES),
}
"""Which argument is the pointer, and what is done through it."""
REBOUND = "rebound"
"""The name is assigned to or declared again, so a store through it proves nothing."""


class Body:
    """The tokens from a kernel's opening brace on. There are no uses unless `is_whole`."""

    def __init__(self, tokens: list[str], source: Source) -> None:
        self._tokens, self._source = [*tokens, "", ""], source
        brackets = Brackets(self._tokens, source.macros)
        self.is_whole, self._partners = brackets.are_paired, brackets.partners
        self._uses = brackets.words if self.is_whole else {}
        self.may_hide_writes = source.has_includes or any(word in source.hiding for word in self._uses)

    def uses(self, name: str) -> set[str]:
        return {self._use(*use) for use in self._uses.get(name, ())}

    def casts_const_away(self, name: str) -> bool:
        return any(self._is_cast_to_writable(at) for at, _, _ in self._uses.get(name, ()))

    def _use(self, at: int, bracket: Bracket, argument: int) -> str:
        if self._is_rebound(at):
            return REBOUND
        access = self._builtin(at, bracket, argument) or self._dereference(at)
        return MAY_WRITE if bracket.in_macro or (bracket.in_conditional and access == WRITES) else access

    def _is_rebound(self, at: int) -> bool:
        earlier, before, after = self._tokens[at - 2], self._tokens[at - 1], self._tokens[at + 1]
        if before == "*":
            return after != "[" and after != "->" and (_is_name(earlier) or (earlier, after) == (",", "="))
        return _is_name(before) or after == "=" or (before == "&" and after not in ("[", "->"))

    def _builtin(self, at: int, bracket: Bracket, argument: int) -> str | None:
        is_element = self._tokens[at - 1] == "&" and self._tokens[at + 1] == "["
        before, after = (at - 2, self._partners[at + 1] + 1) if is_element else (at - 1, at + 1)
        if self._tokens[before] not in ("(", ",") or self._tokens[after] not in (")", ",", "+", "-"):
            return None
        callee = self._tokens[bracket.start - 1][:64]
        known = (row for pattern, row in BUILTINS.items() if re.fullmatch(pattern, callee))
        return next((access for position, access in known if position == argument), None)

    def _dereference(self, at: int) -> str:
        if self._tokens[at + 1] == "[":
            return self._element(at - 1, self._partners[at + 1] + 1)
        if self._tokens[at + 1] == "->":
            return self._element(at - 1, at + 1)
        is_plain = self._tokens[at - 1] == "*" and self._tokens[at + 1] not in ("++", "--")
        return self._element(at - 2, at + 1) if is_plain else MAY_WRITE

    def _element(self, left: int, right: int) -> str:
        """Judges an element by the tokens on each side of it."""
        left, right = self._widened(left, right)
        earlier, before, after = self._tokens[left - 1], self._tokens[left], self._tokens[right]
        if before in ("++", "--") or after in CHANGES:
            is_indirect = before == "*" or (earlier, before) == ("*", ")") or after in ("[", "->")
            return MAY_WRITE if is_indirect and after not in ("++", "--") else WRITES
        is_operand = earlier == "]" or (_is_name(earlier) and earlier not in self._source.macros)
        is_hidden = (
            before in self._source.macros or before.startswith("#") or (before == "&" and not is_operand)
        )
        return READS if after in AFTER_READS and not is_hidden else MAY_WRITE

    def _widened(self, left: int, right: int) -> tuple[int, int]:
        """Takes in members, and parentheses other than those of a call or a condition."""
        tokens, start = self._tokens, right
        while True:
            if (tokens[right] == "." or (tokens[right], right) == ("->", start)) and is_word(
                tokens[right + 1]
            ):
                right += 2
            elif (tokens[left], tokens[right]) == ("(", ")") and not _is_name(tokens[left - 1]):
                left, right = left - 1, right + 1
            else:
                return left, right

    def _is_cast_to_writable(self, at: int) -> bool:
        if self._tokens[at + 1] == "[" and self._tokens[at - 1] != "&":
            return False
        while self._tokens[at - 1] in ("(", "&"):
            at -= 1
        if self._tokens[at - 2 : at] != ["*", ")"]:
            return False
        start = self._partners[at - 1]
        return "const" not in self._tokens[start : min(at, start + 8)]


def _is_name(token: str) -> bool:
    return is_word(token) and token not in BEFORE_EXPRESSIONS
