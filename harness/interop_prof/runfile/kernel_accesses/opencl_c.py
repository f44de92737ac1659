"""Tells what each kernel of an OpenCL C program does through its pointers and images."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from interop_prof.runfile.kernel_accesses.answers import MAY_WRITE, READS, WRITES, Answers, rows
from interop_prof.runfile.kernel_accesses.opencl_body import REBOUND, Body
from interop_prof.runfile.kernel_accesses.opencl_source import Source, is_word

KERNEL = {"kernel", "__kernel"}
QUALIFIER = re.compile(
    r"(__)?(global|local|constant|private|(read|write)_only|read_write|const|volatile|restrict)(__)?"
    r"|struct|union|enum|pipe"
)
BUILTIN_TYPE = re.compile(r"(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|(un)?signed|void")
IMAGE = re.compile(r"image[123]d\w*_t")


def accesses(source: str) -> Iterator[tuple[str, int, int, str]]:
    return rows(_definitions(Source(source)))


def _definitions(source: Source) -> Iterator[tuple[str, Answers]]:
    """A function that is not plainly a kernel has no answers, which cancels those of a kernel of its name."""
    tokens = ["", "", "", *source.tokens]
    starts = [at for at, token in enumerate(tokens) if token == "(" and tokens[at - 2] in ("void", *KERNEL)]
    for start, end in pairwise([*starts, len(tokens)]):
        signature = list(takewhile(")".__ne__, tokens[start + 1 : end]))
        rest = tokens[start + len(signature) + 2 : end]
        if rest[:1] != [";"]:
            is_kernel = not KERNEL.isdisjoint(tokens[start - 3 : start - 1])
            yield tokens[start - 1], _answers(signature, rest, source) if is_kernel and rest else {}


def _answers(signature: list[str], rest: list[str], source: Source) -> Answers:
    parameters = [_as_pointer(text.split()) for text in " ".join(signature).split(",")]
    if not all(_is_one_parameter(parameter, source) for parameter in parameters):
        return {}
    if len({parameter[-1] for parameter in parameters}) < len(parameters):
        return {}
    body = Body(rest, source)
    answers = {(index, 0): _access(parameter, body, source) for index, parameter in enumerate(parameters)}
    return {slot: access for slot, access in answers.items() if access}


def _as_pointer(tokens: list[str]) -> list[str]:
    """Turns `float p[]` into `float* p`."""
    if tokens[-1:] != ["]"] or "[" not in tokens[1:]:
        return tokens
    name = tokens.index("[", 1) - 1
    return [*tokens[:name], "*", tokens[name]] if tokens.count("[") == 1 else []


def _is_one_parameter(tokens: list[str], source: Source) -> bool:
    """A word too many or too few is a macro from elsewhere, such as the build options."""
    if len(tokens) < 2 or not all(t == "*" or (is_word(t) and t not in source.punctuated) for t in tokens):
        return False
    types = [
        word
        for word in tokens[:-1]
        if not (word == "*" or word in source.macros or QUALIFIER.fullmatch(word))
    ]
    return len(types) < 2 or all(map(BUILTIN_TYPE.fullmatch, types))


def _access(parameter: list[str], body: Body, source: Source) -> str | None:
    *kind, name = parameter
    # In `T* const p` it is the pointer that is constant, and in `const T** p` what the elements point to.
    levels = " ".join(word for word in kind if word not in source.macros).split("*")
    if len(levels) == 1:
        return _image(kind, source) if any(map(IMAGE.fullmatch, kind)) else None
    element = {word.strip("_") for word in levels[-2].split()}
    if "local" in element:
        return None
    if "constant" in element or "const" in element:
        return MAY_WRITE if "constant" not in element and body.casts_const_away(name) else READS
    is_builtin = any(map(BUILTIN_TYPE.fullmatch, element))
    return _pointer(name, is_builtin, body, source) if len(levels) == 2 else MAY_WRITE


def _image(kind: list[str], source: Source) -> str:
    words = {word.strip("_") for word in kind}
    if "read_write" in words or any(word in source.macros for word in kind):
        return MAY_WRITE
    return WRITES if "write_only" in words else READS


def _pointer(name: str, is_builtin: bool, body: Body, source: Source) -> str:
    uses = body.uses(name)
    if not body.is_whole or REBOUND in uses or name in source.macros:
        return MAY_WRITE
    if WRITES in uses:
        return WRITES
    # An element or member that is an array looks like a read, but gives a pointer.
    may_decay = source.has_array_types and not is_builtin
    is_hidden = body.may_hide_writes or name in source.in_macros or may_decay
    return MAY_WRITE if MAY_WRITE in uses or is_hidden else READS
