"""Has a process's binding make its stacks readable.

Millions of frames are a few thousand distinct ones. So each of those is read once, and a stack holds numbers.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, pairwise

import numpy as np

from interop_prof import runtimes
from interop_prof.runfile.correlation import Array
from interop_prof.runfile.inserts import Inserts
from interop_prof.runfile.numbering import bounds, counting, ids, numbered, paired
from interop_prof.runfile.plumbing import OWN, Tasks, is_main
from interop_prof.runtimes import Agent, Frame, RawFrame
from interop_prof.spool.reader import SHARE, Records

RAW_FIELDS = ["type", "method", "file", "line", "detail"]
MOST_INSERTED = 4 * SHARE


@dataclass(frozen=True)
class Stacks:
    """A row for each frame, in order of stack and depth."""

    stack: Array
    frame: Array
    """Its place in `frames`."""
    frames: Sequence[Frame]

    def having(self, own_code: bool) -> Iterator[tuple[int, list[Frame]]]:
        """The stacks that have some of the user's code, or those that have none."""
        frames, edges = np.fromiter(self.frames, object, len(self.frames)), bounds(self.stack)
        is_own = np.array([frame.library in OWN for frame in self.frames], bool)
        wanted = np.logical_or.reduceat(is_own[self.frame], edges[:-1]) == own_code
        for first, end in compress(pairwise(edges.tolist()), wanted):
            yield int(self.stack[first]), frames[self.frame[first:end]].tolist()

    def ending_with(self, outermost: Mapping[int, Frame]) -> "Stacks":
        """With one more frame on some of the stacks."""
        places = {
            frame: place for place, frame in enumerate(dict.fromkeys(outermost.values()), len(self.frames))
        }
        ends = np.searchsorted(self.stack, list(outermost), "right")
        return Stacks(
            np.insert(self.stack, ends, list(outermost)),
            np.insert(self.frame, ends, [places[frame] for frame in outermost.values()]),
            [*self.frames, *places],
        )

    def insert(self, inserts: Inserts, process: int) -> None:
        places, depth = inserts.places("frame", self.frames), counting(np.diff(bounds(self.stack)))
        for first in range(0, len(depth), MOST_INSERTED):
            rows = slice(first, first + MOST_INSERTED)
            columns = {"stack": self.stack[rows], "depth": depth[rows], "frame": places[self.frame[rows]]}
            inserts.add_batch("frame", process, 0, columns)


def read_stacks(
    records: Records,
    texts: Mapping[int, str],
    runtime: str,
    folds: Sequence[str],
    sampled: Set[int] = frozenset(),
) -> Stacks:
    """A `sampled` stack may be anywhere in a thread pool's code, so it says nothing of a lost task."""
    agent = runtimes.agent_of(runtime)
    raws, raw = _raw_frames(records, texts)
    order = np.argsort(paired(records["stack"], records["depth"]), kind="stable")
    stack, raw = records["stack"][order], raw[order]
    del records, order  # They are most of the memory.
    if agent:
        kept = ~_passing_on(agent, stack, raw, raws)
        stack, raw = stack[kept], raw[kept]
    stacks = _expanded(stack, raw, [_read(agent, each, tuple(folds)) for each in raws])
    if not agent:
        return stacks

    stand_ins = np.fromiter(map(agent.stand_in, raws), object, len(raws))
    tasks = cache(lambda: Tasks(frames for id_, frames in stacks.having(own_code=True) if id_ not in sampled))
    outermost = {}
    for id_, frames in stacks.having(own_code=False):
        if not is_main(frames[-1], agent.launchers):
            first, end = (stack.searchsorted(np.uint32(id_), side) for side in ("left", "right"))
            found = next(filter(None, stand_ins[raw[first:end]].tolist()), None)
            lost = tasks().lost_from(frames) if agent.loses_frames and id_ not in sampled else None
            outermost[id_] = found or lost or Frame(runtimes.NO_OWN_CODE)
    return stacks.ending_with(outermost)


def _raw_frames(records: Records, texts: Mapping[int, str]) -> tuple[list[RawFrame], Array]:
    """The distinct ones, and each record's place among them."""
    places = numbered(*(records[name] for name in RAW_FIELDS))
    examples = np.zeros(int(places.max()) + 1 if len(places) else 0, np.intp)
    examples[places] = np.arange(len(places))
    return [
        RawFrame(
            texts.get(type_, ""), texts.get(method, ""), texts.get(file, ""), line, texts.get(detail, "")
        )
        for type_, method, file, line, detail in records[examples][RAW_FIELDS].tolist()
    ], places


def _passing_on(agent: Agent, stack: Array, raw: Array, raws: Sequence[RawFrame]) -> Array:
    """Which rows only pass a call on to the row before. The agent is asked once about each pair."""
    types, methods = (ids([getattr(each, name) for each in raws])[raw] for name in ("type", "method"))
    rows = 1 + np.flatnonzero(
        (stack[1:] == stack[:-1]) & (types[1:] == types[:-1]) & (methods[1:] != methods[:-1])
    )
    pairs, pair = np.unique(paired(raw[rows], raw[rows - 1]), return_inverse=True)
    answers = [agent.passes_on(raws[each >> 32], raws[each % 2**32]) for each in pairs.tolist()]
    passing = np.zeros(len(raw), bool)
    passing[rows] = np.array(answers, bool)[pair]
    return passing


def _read(agent: Agent | None, raw: RawFrame, folds: tuple[str, ...]) -> list[Frame]:
    if not raw.type or not agent:
        return [Frame(f"({raw.method})")]
    return [
        replace(frame, library="folded") if not frame.library and frame.method.startswith(folds) else frame
        for frame in agent.read_frame(raw)
    ]


def _expanded(stack: Array, raw: Array, read: Sequence[Sequence[Frame]]) -> Stacks:
    """Puts in each raw frame's place the frames that it stands for, which may be none or several."""
    lengths = np.array([len(frames) for frames in read], np.int32)
    firsts, counts = lengths.cumsum(dtype=np.int32) - lengths, lengths[raw]
    frame = np.repeat(firsts[raw], counts) + counting(counts)
    return Stacks(np.repeat(stack, counts), frame, [each for frames in read for each in frames])
