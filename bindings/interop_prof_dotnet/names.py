"""Undoes what the C# and F# compilers do to names."""

import re

LAMBDA = "lambda"

GENERATED = re.compile(r"<(?P<outer>.*)>(?:(?P<lambda>b__[\d_]+)|g__(?P<local>.+)\|[\d_]+|d(?:__\d+)?|\$)?")
"""C#'s lambdas, local functions, state machines and entry points. `outer` may be one itself."""
FILE_LOCAL = re.compile(r"^<\w*>F[0-9A-F]+__")
ACCESSOR = re.compile(r"(get|set)_([A-Z]\w*)")
FSHARP_CLOSURE = re.compile(r"(.*)@\d+(?:-\d+)?T?")
FSHARP_STARTUP = re.compile(r"^<StartupCode\$[^>]*>\.\$?")


def source_name(type_name: str, method: str) -> str:
    """`Acme.Program+<>c` and `<Step>b__0_1` give `Acme.Program.Step.lambda`."""
    plain = FSHARP_STARTUP.sub("", re.sub(r"`\d+|\\", "", type_name))
    *types, last = plain.split("+")
    if closure := FSHARP_CLOSURE.fullmatch(last):
        holder = [closure[1]] if closure[1].isidentifier() and closure[1] != "clo" else []
        return ".".join([*types, *holder, LAMBDA])
    if GENERATED.fullmatch(last):  # A state machine, whose methods all stand for the one that it came from.
        method = last
    else:
        types.append(last)
    types = [_without_file(name) for name in types if not name.startswith("<>")]
    return ".".join([*types, *_method(method, types[-1].rpartition(".")[2] if types else "")])


def _without_file(name: str) -> str:
    namespace, dot, simple = name.rpartition(".")
    return namespace + dot + FILE_LOCAL.sub("", simple)


def _method(name: str, owner: str) -> list[str]:
    if generated := GENERATED.fullmatch(name):
        inner = LAMBDA if generated["lambda"] else generated["local"]
        return [*_method(generated["outer"], owner), *([inner] if inner else [])]
    # An explicit implementation begins with its interface. Inside a type's name, dashes stand for dots.
    prefix, simple = re.split(r"[.-]", f".{name}")[-2:]
    if simple in ("ctor", "cctor") and name != simple and not prefix:
        return [owner]
    if accessor := ACCESSOR.fullmatch(simple):
        return [accessor[2], accessor[1]]
    return [simple.removesuffix("@")]
