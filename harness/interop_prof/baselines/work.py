"""The steps for what a device reported and for failed calls, as every format has them."""

import re
from collections.abc import Sequence

from interop_prof.analysis.commands.calls import Call, Texts, Work
from interop_prof.baselines.steps import Step, step_of


def failure_step(call: Call, texts: Texts) -> Step:
    return step_of(
        "failed", function_of(call, texts), {"error": call.error, "kernel": texts.get(call.kernel)}
    )


def function_of(call: Call, texts: Texts) -> str:
    """Bindings differ in which version of a function they call."""
    return re.sub(r"(_v\d+)?(_pt[sd][sz])?$", "", texts.get(call.function, "unknown"))


def work_step(call: Call, parts: Sequence[Work], texts: Texts) -> Step:
    """The driver may split a copy into parts. A map has the size asked for, even if it moves nothing."""
    work, size = parts[-1], {"bytes": call.bytes if call.op == "map" else sum(part.bytes for part in parts)}
    if work.op == "launch":
        sizes = configuration(
            (work.global_x, work.global_y, work.global_z), (work.block_x, work.block_y, work.block_z)
        )
        return step_of(
            "kernel",
            texts.get(work.kernel or call.kernel, "unnamed"),
            sizes | {"shared": work.dynamic_shared or None},
        )
    if work.op == "copy":
        return step_of("copy", work.direction or "unknown", size)
    return step_of("unmap" if work.direction == "HtoD" else work.op, "", size)


def graph_steps(call: Call, texts: Texts) -> list[Step]:
    """From the device's reports alone. A graph's branches run in any order, so they are sorted."""
    nodes = sorted((work_step(call, [node], texts) for node in call.work), key=str)
    return [step_of("graph", "", {"nodes": len(nodes)}), *nodes]


def configuration(in_all: Sequence[int | None], in_a_block: Sequence[int | None]) -> dict[str, object]:
    threads, block = [size or 0 for size in in_all], [size or 0 for size in in_a_block]
    if all(block) and not any(total % each for total, each in zip(threads, block, strict=True)):
        grid = [total // each for total, each in zip(threads, block, strict=True)]
        return {"grid": extent(",".join(map(str, grid))), "block": extent(",".join(map(str, block)))}
    return {
        "global": extent(",".join(map(str, threads))),
        "block": extent(",".join(map(str, block))) if all(block) else None,
    }


def extent(sizes: str) -> str:
    return sizes.removesuffix(",1").removesuffix(",1")
