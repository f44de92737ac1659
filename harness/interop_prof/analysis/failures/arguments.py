"""The arguments of an OpenCL kernel that were left out, or that the driver refused."""

import re

from interop_prof.analysis.failures.calls import Call
from interop_prof.analysis.failures.evidence import Evidence
from interop_prof.analysis.failures.lives import Life, life_of
from interop_prof.analysis.failures.results import Finding, listed, sentences
from interop_prof.units import counted

SCALAR_BYTES = {"char": 1, "short": 2, "half": 2, "int": 4, "float": 4, "long": 8, "double": 8}
BUILT_IN = re.compile(rf"(?:(?:un)?signed |u)?({'|'.join(SCALAR_BYTES)})(2|3|4|8|16)?(?: int)? \w+")
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
QUALIFIER = re.compile(r"\b(const|volatile|(__)?(private|restrict(__)?))\b")
MOST_LISTED = 5


def unset_argument(evidence: Evidence, call: Call) -> Finding | None:
    if call.error != "CL_INVALID_KERNEL_ARGS":
        return None
    count = call.numbers.get("argument_count", 0)
    kernel = life_of(evidence, call.parameter("kernel") or 0, call.time_ns)
    given = _set_arguments(evidence, kernel, call.time_ns) if "parameters" in call.numbers else None
    missing = [] if given is None else [_named(call, index) for index in range(count) if index not in given]
    has = f"The kernel has {counted(count, 'argument')}" if count else ""
    if not (kernel and missing):
        some = f"{has}, and not all" if has else "Not all of its arguments"
        return Finding("unset-argument", f"{some} had been set.")
    if not given:
        return Finding("unset-argument", f"{has}. None had been set on {kernel.words}.")
    unset = listed(missing, MOST_LISTED)
    return Finding(
        "unset-argument", f"{has}. The program had set {len(given)} on {kernel.words}, but not {unset}."
    )


def _set_arguments(evidence: Evidence, kernel: Life | None, until_ns: int) -> set[int] | None:
    """None if some calls in its life may not have been recorded. A clone starts with its original's."""
    pause = evidence.event("capture_stopped", since_ns=kernel.made.time_ns) if kernel else None
    if not kernel or (pause and (pause.time_ns or 0) < until_ns):
        return None
    rows = evidence.rows("set_arguments", handle=kernel.handle, since=kernel.made.time_ns, until=until_ns)
    own = {index for (index,) in rows}
    if kernel.made.function != "clCloneKernel":
        return own
    inherited = _set_arguments(evidence, kernel.parent, kernel.made.time_ns)
    return None if inherited is None else own | inherited


def refused_argument(_: Evidence, call: Call) -> Finding | None:
    index, size = call.parameter("arg_index"), call.parameter("arg_size")
    if index is None or size is None or "kernel" not in call.texts:
        return None
    cause = f"It passed {counted(size, 'byte')} as {_named(call, index)} of {call.texts['kernel']}"
    if takes := _takes(_declaration(call, index)):
        return Finding("wrong-argument", f"{cause}, which takes {takes}.")
    count = call.numbers.get("argument_count", 0)
    hint = (
        "The driver does not say what size that argument has."
        if call.error == "CL_INVALID_ARG_SIZE"
        else None
    )
    return Finding("wrong-argument", sentences(f"{cause}, which has {counted(count, 'argument')}.", hint))


def _named(call: Call, index: int) -> str:
    """`argument 1 (float factor)`."""
    declaration = _declaration(call, index)
    return f"argument {index} ({declaration})" if declaration else f"argument {index}"


def _declaration(call: Call, index: int) -> str:
    """Empty if it is not known. The text may be the source's, where the preprocessor can change the list."""
    text = QUALIFIER.sub(" ", COMMENT.sub(" ", call.texts.get("parameters", "")))
    declarations = text.split(",")
    if "#" in text or len(declarations) != call.numbers.get("argument_count") or index >= len(declarations):
        return ""
    return re.sub(r" ?\* ?", "* ", " ".join(declarations[index].split()))


def _takes(declaration: str) -> str | None:
    """None for a struct, or a type that the program has named."""
    if re.search(r"\b(__)?local\b", declaration):
        return "a null value and a size above 0"
    if re.search(r"[*[]|\bimage\dd\w*_t\b", declaration):
        return "the 8 bytes of a cl_mem"
    if "sampler_t" in declaration.split():
        return "the 8 bytes of a cl_sampler"
    if not (found := BUILT_IN.fullmatch(declaration)):
        return None
    lanes = int(found[2] or 1)
    return counted(SCALAR_BYTES[found[1]] * (4 if lanes == 3 else lanes), "byte")
