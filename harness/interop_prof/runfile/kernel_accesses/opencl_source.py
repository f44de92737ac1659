"""Splits OpenCL C into tokens, and notes what its macros and types could hide. Nothing is expanded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

CONTINUATION = re.compile(r"\\[ \t]*+\n")
IGNORED = re.compile(r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?""", re.DOTALL)
# Aparapi keeps the dollar signs of Java's names.
TOKENS = re.compile(r"[\w$]++|->|\+\+|--|&&|\|\||##|(?:<<|>>|[-+*/%&|^<>=!])=?|\S").findall
DIRECTIVE = re.compile(r"\s*+#\s*+(\w*+)\s*+([\w$]*+)(\([^)]*+\))?(.*)")
TYPE = re.compile(r"\b(?:typedef|struct|union)\b[\w$\s*,]*+(?:\{[^{}\[]*+(?:\}[\w$\s*,]*+)?)?([{\[])?")
CONDITIONALS = {
    **dict.fromkeys(("if", "ifdef", "ifndef"), ("#if",)),
    **dict.fromkeys(("else", "elif", "elifdef", "elifndef"), ("#endif", "#if")),
    "endif": ("#endif",),
}
"""Each branch becomes a pair of brackets, so a branch that leaves a brace open does not parse."""
CHANGES = {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"}
HIDING = CHANGES | {"&", "##", "{", "}", "asm", "__asm", "__asm__"}


class Source:
    def __init__(self, text: str) -> None:
        text = IGNORED.sub(" ", CONTINUATION.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
        self.macros: dict[str, set[str]] = defaultdict(set)
        """The tokens of every definition of each, without its parameters."""
        self.has_includes = False
        self._hiding: set[str] = set()
        self.tokens = list(
            _without_attributes(token for line in text.split("\n") for token in self._line(line))
        )
        self.has_array_types = any(TYPE.findall(text))
        self.in_macros = set().union(*self.macros.values())
        self.hiding = self._with_users(self._hiding) | {"asm", "__asm", "__asm__"}
        """The words that can write, or take an address, with no sign of it where they are used."""
        punctuated = {name for name, body in self.macros.items() if not all(map(is_word, body))}
        self.punctuated = self._with_users(punctuated)
        """The macros that stand for more than words, and so could add or remove an argument."""

    def _line(self, line: str) -> Iterable[str]:
        if not (directive := DIRECTIVE.match(line)):
            return TOKENS(line)
        kind, name, parameters, body = directive.groups("")
        self.has_includes |= kind == "include"
        if kind == "define":
            self._define(name, TOKENS(parameters), TOKENS(body))
        return CONDITIONALS.get(kind, ("#",) if kind == "include" else ())

    def _define(self, name: str, parameters: list[str], body: list[str]) -> None:
        self.macros[name] |= set(body) - set(parameters) | set(parameters[:1])
        is_balanced = body.count("(") == body.count(")") and body.count("[") == body.count("]")
        if not (is_balanced and HIDING.isdisjoint(body)):
            self._hiding.add(name)

    def _with_users(self, macros: set[str]) -> set[str]:
        users = defaultdict(list)
        for name, body in self.macros.items():
            for token in body:
                users[token].append(name)
        found, waiting = set(), list(macros)
        while waiting:
            found.add(name := waiting.pop())
            waiting += users.pop(name, [])
        return found


def is_word(token: str) -> bool:
    return token[:1].isalnum() or token[:1] in ("_", "$")


def _without_attributes(tokens: Iterable[str]) -> Iterator[str]:
    depth = None
    for token in tokens:
        if depth is not None:
            depth += (token == "(") - (token == ")")
            depth = depth if depth > 0 else None
        elif token in ("__attribute__", "__attribute"):
            depth = 0
        else:
            yield token
