"""Reads from a run what the released format 1 holds: a sequence for each thread and stream."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import groupby

from interop_prof.analysis.commands.calls import MOST_CACHED, Call, Calls, Texts, texts_by_process
from interop_prof.analysis.commands.memory import AddressSpace
from interop_prof.analysis.run import Analysis
from interop_prof.baselines.arguments import Numbering, read_arguments
from interop_prof.baselines.sequences import ORDERED, Catalogue, Sequence
from interop_prof.baselines.steps import Masks, Step
from interop_prof.baselines.work import failure_step, graph_steps, work_step


@dataclass
class _Strand:
    entries: "array[int]" = field(default_factory=lambda: array("I"))
    names: Numbering = field(default_factory=Numbering)


def read_sequences(
    analysis: Analysis, calls: Calls, catalogue: Catalogue, with_arguments: bool
) -> list[Sequence]:
    texts, strands = texts_by_process(analysis.run), defaultdict[object, _Strand](_Strand)
    for process, own in groupby((call for call, _, _ in calls), lambda call: call.process):
        space = AddressSpace(texts[process])
        known: dict[Call, tuple[array[int], list[int]]] = {}
        for call in own:
            if call not in known:
                if space.follow(call) or len(known) > MOST_CACHED:
                    known.clear()
                if call.section is None or not (call.error or call.work):
                    continue
                strand = strands[process, call.thread, _stream(call)]
                site = analysis.sites.place(process, call.stack)
                steps = _steps(
                    call, texts[process], space if with_arguments else None, strand.names, catalogue.masks
                )
                known[call] = (
                    strand.entries,
                    [catalogue.entry(step, site) or 0 for step in steps],
                )
            entries, more = known[call]
            entries.extend(more)
    return [catalogue.observed(ORDERED, strand.entries) for strand in strands.values()]


def _stream(call: Call) -> tuple[int, int] | None:
    """A graph's nodes have streams of the driver's choosing."""
    return (
        None
        if call.error
        else (call.work[-1].context, call.address if call.op == "graph" else call.work[-1].stream)
    )


def _steps(
    call: Call, texts: Texts, space: AddressSpace | None, names: Numbering, masks: Masks
) -> list[Step]:
    if call.error:
        return [failure_step(call, texts)]
    if call.op == "graph":
        return graph_steps(call, texts)
    step = work_step(call, call.work, texts)
    if space and call.arguments is not None and step.kind == "kernel":
        return [
            replace(
                step, arguments=read_arguments(texts.get(call.arguments, ""), space, names, step.name, masks)
            )
        ]
    # An unknown address of a copy to the host may be the host's side, which a collector may move.
    if space and step.kind in ("copy", "memset"):
        memory, offset = space.find(call.address) or (0 if step.name.endswith("H") else call.address, 0)
        if memory:
            return [
                replace(
                    step,
                    fields=(*step.fields, ("at", names.of(memory, offset + call.work[-1].buffer_offset))),
                )
            ]
    return [step]
