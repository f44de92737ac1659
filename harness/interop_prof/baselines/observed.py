"""Reads from a run what a baseline of format 2 holds: for each section, a sequence for each stream."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from interop_prof.analysis.commands.calls import (
    MOST_CACHED,
    Call,
    Calls,
    Command,
    Texts,
    stacks_under,
    terms_of,
    texts_by_process,
)
from interop_prof.analysis.commands.memory import Memory
from interop_prof.analysis.run import Analysis
from interop_prof.baselines.commands import Describer, Placed, module_name
from interop_prof.baselines.sequences import ANY_ORDER, ANYWHERE, ORDERED, Catalogue, Sequence
from interop_prof.baselines.steps import Step, step_of
from interop_prof.baselines.strands import Shared, Strand, buffer_step
from interop_prof.baselines.streams import Stream
from interop_prof.baselines.work import failure_step

StreamKey = tuple[int | None, str, int]
"""A section, an API and a stream."""


@dataclass
class Background:
    """What is known of one process before its calls are read."""

    texts: Texts
    housekeeping: set[int]
    dispatchers: set[int]
    finalisers: set[int]
    modules: dict[int | None, int] = field(default_factory=dict)
    kinds: dict[StreamKey, str] = field(default_factory=dict)
    """This and the next are what a first reading found. The streams that are not ordered."""
    busy_sections: set[int | None] = field(default_factory=set)
    """Those in which a wait for the whole context has no one sequence to stand in."""


class Mark(NamedTuple):
    """What an event stands for."""

    stream: Stream
    position: int
    label: str


def read_sections(
    analysis: Analysis, calls: Calls, catalogue: Catalogue, with_arguments: bool
) -> dict[int | None, list[Sequence]]:
    """By the key of each section that has any step. None has what is in no section."""
    backgrounds = _backgrounds(analysis, catalogue)

    def read() -> Iterator[_Reader]:
        for process, own in groupby(calls, lambda each: each[0].process):
            shared = Shared(catalogue, partial(analysis.sites.place, process), {})
            yield _Reader(backgrounds[process], shared, with_arguments).through(own)

    readers = list(read())
    if sum(reader.must_read_again() for reader in readers):  # Unlike `any`, it asks each of them.
        readers.clear()
        readers += read()
    sections: dict[int | None, list[Sequence]] = defaultdict(list)
    loose: dict[int | None, array[int]] = defaultdict(lambda: array("I"))
    for reader in readers:
        for section, sequence in reader.sequences():
            sections[section].append(sequence)
        for section, strand in reader.loose.items():
            loose[section] += strand.entries
    for section, entries in loose.items():
        sections[section] += [catalogue.observed(ANYWHERE, entries)] if entries else []
    return sections


def _backgrounds(analysis: Analysis, catalogue: Catalogue) -> dict[int, Background]:
    run = analysis.run
    housekeeping = stacks_under(run, lambda agent: agent.housekeeping)
    dispatchers = stacks_under(run, lambda agent: agent.dispatchers)
    finalisers = stacks_under(run, lambda agent: agent.finalisers)
    found = {
        process: Background(texts, housekeeping[process], dispatchers[process], finalisers[process])
        for process, texts in texts_by_process(run).items()
    }
    for process, kernel, module in run.execute(
        "SELECT process, kernel, module FROM recorded.modules"
    ).fetchall():
        found[process].modules[kernel] = module
    for process, stack, module in run.execute(
        "SELECT DISTINCT process, stack, module FROM recorded.builds"
    ).fetchall():
        if module and (place := analysis.sites.place(process, stack)):
            catalogue.builds[module_name(module)] = place
    return found


class _Reader:
    """Of one process."""

    def __init__(self, background: Background, shared: Shared, with_arguments: bool) -> None:
        self._background, self._shared = background, shared
        self._describer = Describer(
            background.texts, background.modules, shared.catalogue.masks, with_arguments
        )
        self._streams: dict[StreamKey, Stream] = {}
        self._of_section: dict[int | None, list[Stream]] = defaultdict(list)
        self.loose: dict[int | None, Strand] = defaultdict(lambda: Strand(ANYWHERE, shared))
        self._headings: dict[tuple[str, int], Placed] = {}
        self._events: dict[int, Mark | str] = {}
        self._shortcuts: dict[Call, tuple[Stream, array[int], int, str]] = {}
        """For each call that only ever adds one entry."""
        self._with_context_waits: set[int | None] = set()
        self._first_thread = 0

    def through(self, calls: Iterable[tuple[Call, int, int]]) -> "_Reader":
        for call, start, end in calls:
            if not (shortcut := self._shortcuts.get(call)):
                self._read(call, start, end)
                continue
            stream, entries, entry, label = shortcut
            if call.thread != stream.thread:
                stream.pass_to(call.thread, call.stack, call.stack in self._background.dispatchers, start)
            stream.position, stream.label, stream.busy_until = stream.position + 1, label, end
            entries.append(entry)
        for memory in list(self._shared.unused):
            self._leave_unused(memory)
        return self

    def must_read_again(self) -> bool:
        """Notes what the reading has found, and says whether that would have changed it."""
        kinds = {
            key: each.true_kind(self._first_thread)
            for key, each in self._streams.items()
            if each.kind == ORDERED
        }
        self._background.kinds = {
            key: kind for key, kind in kinds.items() if kind != ORDERED and key[0] is not None
        }
        busy = {section for section, streams in self._of_section.items() if len(streams) > 1}
        self._background.busy_sections = busy | {key[0] for key in self._background.kinds}
        return bool(self._background.kinds or busy & self._with_context_waits - {None})

    def sequences(self) -> Iterator[tuple[int | None, Sequence]]:
        for stream in self._streams.values():
            for strand in (each for each in stream.strands.values() if each.entries):
                sequence = self._shared.catalogue.observed(strand.kind, strand.entries)
                sequence.threads, sequence.tasks = len(stream.threads), stream.tasks(self._first_thread)
                yield stream.section, sequence

    def _read(self, call: Call, start: int, end: int) -> None:
        self._first_thread = self._first_thread or call.thread
        space, changes = self._describer.space, self._describer.space.changes
        if call.error:
            self.loose[call.section].add(failure_step(call, self._background.texts), call.stack)
        if call.op == "allocate" and (memory := space.follow(call)):
            self._shared.unused[memory] = call.section
        # The runtime API may do a call's work in several calls of the driver. They make one step.
        is_work = [command.verb == "work" and command.op == call.op for command in call.commands]
        for index, command in enumerate(call.commands):
            if not (call.work and is_work[index] and any(is_work[:index])):
                self._follow(call, command, start, end)
        if call.work and not any(is_work):
            self._give(call, None, start, end)
        if call.op == "free" and (memory := space.follow(call)):
            memory.is_freed = call.stack not in self._background.finalisers
            self._leave_unused(memory)
        if changes != space.changes or len(self._shortcuts) > MOST_CACHED:
            self._shortcuts.clear()

    def _follow(self, call: Call, command: Command, start: int, end: int) -> None:
        terms = terms_of(self._background.texts.get(command.terms))
        if command.verb in ("graph", "node"):
            self._describer.graphs.follow(command, terms)
        elif command.verb == "declare":
            if memory := self._describer.space.declare(command):
                self._shared.unused[memory] = call.section
        elif command.verb == "stream":
            self._headings[call.api, command.stream] = step_of("stream", "", terms), command.stack
        elif command.verb == "gate" and command.event:
            self._events[command.event] = "user"
        elif command.verb == "observe" or command.stack in self._background.finalisers:
            return  # How often a program polls is chance, and so is when its garbage collector runs.
        elif command.verb == "synchronise":
            if command.stack not in self._background.housekeeping:
                self._synchronise(call, command, start, end)
        elif command.ordering:
            self._give(call, command, start, end)

    def _give(self, call: Call, command: Command | None, start: int, end: int) -> None:
        """For whatever goes into a stream."""
        stream = self._stream(call, command)
        is_step = not command or command.verb not in ("mark", "wait") or command.ordering == "out_of_order"
        if is_step or (command and command.awaited):
            strand = self._enter(stream, call, start, end)
            steps = list(self._describer.steps(call, command, strand)) if is_step else []
            for event in self._in_a_set_order(command.awaited if command else (), strand):
                strand.add(self._wait_step("wait", event, stream, strand), command and command.stack)
            entries = [strand.add(*each) for each in steps]
            if steps:
                stream.position, stream.label = stream.position + 1, steps[0][0].name or steps[0][0].kind
            is_plain = not command or not (command.awaited or command.event or command.op == "graph")
            if (
                is_plain
                and len(entries) == 1 >= len(call.commands)
                and entries[0] is not None
                and call.op != "free"
            ):
                self._shortcuts[call] = stream, strand.entries, entries[0], stream.label
        if command and command.event:
            self._events[command.event] = Mark(stream, stream.position, stream.label)

    def _synchronise(self, call: Call, command: Command, start: int, end: int) -> None:
        streams = self._of_section[call.section]
        if command.ordering:
            self._enter(self._stream(call, command), call, start, end).add(
                step_of("synchronise"), command.stack
            )
        elif not command.awaited:
            has_place = len(streams) == 1 and call.section not in self._background.busy_sections
            self._with_context_waits.update([call.section] * has_place)
            strand = self._enter(streams[0], call, start, end) if has_place else self.loose[call.section]
            strand.add(step_of("synchronise", "", {"for": "context"}), command.stack)
        for event in self._in_a_set_order(command.awaited, self.loose[call.section]):
            mark = self._events.get(event)
            stream = mark.stream if isinstance(mark, Mark) and mark.stream.section == call.section else None
            strand = self._enter(stream, call, start, end) if stream else self.loose[call.section]
            strand.add(self._wait_step("synchronise", event, stream, strand), command.stack)

    def _in_a_set_order(self, events: Iterable[int], strand: Strand) -> list[int]:
        """The order of a wait list means nothing, and a binding may keep it in a hash set."""

        def key(event: int) -> tuple[float, str, int]:
            mark = self._events.get(event, "unknown")
            return (
                (0, mark, 0)
                if isinstance(mark, str)
                else (strand.number_of(mark.stream), mark.label, mark.position)
            )

        return sorted(events, key=key)

    def _wait_step(self, kind: str, event: int, own: Stream | None, strand: Strand) -> Step:
        mark = self._events.get(event, "unknown")
        if isinstance(mark, str) or not own or mark.stream.section != own.section:
            return step_of(kind, "", {"for": mark if isinstance(mark, str) else "earlier"})
        has_order = mark.stream.kind == ORDERED
        if mark.stream is own:
            target = f"self{mark.position - own.position:+d}".removesuffix("+0") if has_order else "self"
        else:
            target = strand.reference(mark.stream, mark.position, has_order)
        return step_of(kind, "", {"for": target, "step": (has_order and mark.label) or None})

    def _stream(self, call: Call, command: Command | None) -> Stream:
        number = command.stream if command else call.address if call.op == "graph" else call.work[-1].stream
        if (key := (call.section, call.api, number)) not in self._streams:
            heading = self._headings.get((call.api, number))
            kind = (
                ANY_ORDER
                if "order" in self._shared.catalogue.ignored
                else self._background.kinds.get(key, ORDERED)
            )
            self._streams[key] = Stream(call.section, kind, heading, self._shared)
        return self._streams[key]

    def _enter(self, stream: Stream, call: Call, start: int, end: int) -> Strand:
        if not stream.threads:
            self._of_section[call.section].append(stream)
        if call.thread != stream.thread:
            stream.pass_to(call.thread, call.stack, call.stack in self._background.dispatchers, start)
        stream.busy_until = end
        return stream.strand(call.thread)

    def _leave_unused(self, memory: Memory) -> None:
        if memory in self._shared.unused:
            whole = f"alloc+{memory.origin}".removesuffix("+0") if memory.whole else None
            self.loose[self._shared.unused.pop(memory)].add(buffer_step(memory, "", whole), memory.stack)
