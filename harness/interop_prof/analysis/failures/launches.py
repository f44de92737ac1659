"""Launches that the driver refused: what was asked, and what the limit is."""

import math
from collections.abc import Iterator, Mapping

from interop_prof.analysis.failures.calls import Call
from interop_prof.analysis.failures.evidence import Evidence
from interop_prof.analysis.failures.results import Finding

WORDS = {
    "cuda": ("block", "threads", "shared memory"),
    "opencl": ("work-group", "work-items", "local memory"),
}
Numbers = Mapping[str, int]


def broken_limit(_: Evidence, call: Call) -> Finding | None:
    return next(_breaches(call.numbers, *WORDS[call.api]), None) if "device_threads" in call.numbers else None


def _sizes(numbers: Numbers, name: str) -> dict[str, int]:
    return {axis: numbers[f"{name}_{axis}"] for axis in "xyz" if f"{name}_{axis}" in numbers}


def _shape(sizes: Numbers) -> str:
    return " × ".join(f"{size:,}" for size in sizes.values()).removesuffix(" × 1").removesuffix(" × 1")  # noqa: RUF001


def _breaches(numbers: Numbers, block: str, threads: str, shared: str) -> Iterator[Finding]:
    for name, noun in {"grid": "grid", "block": block, "global": "global size"}.items():
        if 0 in (sizes := _sizes(numbers, name)).values():
            yield Finding("empty-launch", f"Its {noun} was {_shape(sizes)}, and no dimension may be 0.")
    yield from _of_block(numbers, block, threads)
    for name, noun in {"grid": "grid", "block": block}.items():
        for axis, size in _sizes(numbers, name).items():
            if size > (most := numbers.get(f"most_{name}_{axis}") or size):
                cause = f"Its {noun} was {size:,} in {axis}, where the device allows {most:,}."
                yield Finding(f"{name}-too-large", cause)
    yield from _of_shared_memory(numbers, block, shared)
    for axis, size in _sizes(numbers, "block").items():
        if size and (total := numbers.get(f"global_{axis}", 0)) % size:
            cause = f"Its {block} size in {axis}, {size:,}, does not divide its global size, {total:,}."
            yield Finding("indivisible-size", f"{cause} The next multiple is {total + -total % size:,}.")
    if numbers.get("has_arguments") == 0:
        yield Finding("missing-arguments", "It was given no list of arguments.")


def _of_block(numbers: Numbers, block: str, threads: str) -> Iterator[Finding]:
    sizes, required = _sizes(numbers, "block"), _sizes(numbers, "required_block")
    if required and sizes != required:
        cause = f"Its {block} was {_shape(sizes) or 'left open'}, and the kernel requires {_shape(required)}."
        yield Finding("required-size", cause)
    count, registers = math.prod(sizes.values()), numbers.get("registers", 0)
    factors = f" ({_shape(sizes)})" if _shape(sizes) != f"{count:,}" else ""
    asked = f"It asked for {count:,} {threads} in a {block}{factors}"
    if count > (most := numbers["device_threads"] or count):
        yield Finding("block-too-large", f"{asked}, and the device allows {most:,}.")
    if count <= (most := numbers.get("kernel_threads") or count):
        return
    # A warp gets its registers in units of 256.
    needed, available = -(-count // 32) * -(-registers // 8) * 256, numbers.get("device_registers", 0)
    if needed > available:
        cause = f"{asked}. At {registers} registers each they need {needed:,}, and it can have {available:,}."
        yield Finding("too-many-registers", f"{cause} This kernel can have {most:,} {threads} in a {block}.")
    inference = "The kernel's own bounds, or the registers that it needs, set that limit."
    yield Finding("block-too-large", f"{asked}, and this kernel allows {most:,}.", inference=inference)


def _of_shared_memory(numbers: Numbers, block: str, shared: str) -> Iterator[Finding]:
    static, dynamic = numbers.get("shared", 0), numbers.get("dynamic_shared", 0)
    if static + dynamic > (most := numbers.get("device_shared") or static + dynamic):
        asked = f"It asked for {static + dynamic:,} bytes of {shared} for each {block}"
        yield Finding("too-much-shared-memory", f"{asked}, and the device allows {most:,}.")
    if dynamic > (allowed := numbers.get("kernel_dynamic_shared", dynamic)):
        cause = f"It asked for {dynamic:,} bytes of dynamic {shared}, and the kernel's limit is {allowed:,}."
        yield Finding("shared-memory-opt-in", f"{cause} The device allows {most - static:,} on request.")
