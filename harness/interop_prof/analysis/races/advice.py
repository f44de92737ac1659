"""Words the races of a run, as one item of advice."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from interop_prof.analysis.fixes import Fix, fix_for
from interop_prof.analysis.profile import Advice, CountedSite, Site
from interop_prof.analysis.races.footprints import Access
from interop_prof.analysis.races.search import Pair
from interop_prof.analysis.sites import Sites
from interop_prof.runfile.sql import Connection
from interop_prof.units import counted

CODE = "unordered-access"
MOST_NAMED = 3
FIXES: dict[str, Fix] = {
    CODE: {
        "cuda": "Call cuEventRecord on the first one's stream after it. Then call cuStreamWaitEvent with "
        "that event on the second one's stream, before it.",
        "opencl": "Ask the first for its event, and put that event in the second one's wait list.",
    },
    "unordered-free": {
        "cuda": "Free it with cuMemFreeAsync on a stream that has waited for that work, or synchronise.",
        "opencl": "Call clFinish before clSVMFree, or have clEnqueueSVMFree wait for that work's event.",
    },
    "unordered-nodes": "Make the second node depend on the first. In a capture, record an event after the "
    "first, and wait for it before the second.",
}
VERBS = {"reads": "reads", "writes": "writes", "may-write": "may write", "frees": "frees"}
UNNAMED = {"host": "some host memory", "unknown": "some device memory"}
NOUNS = {"array": "array", "pinned": "pinned memory", "registered": "pinned memory", "global": "variable"}


@dataclass(frozen=True)
class Race:
    """Two lines of the program."""

    sites: tuple[Site | None, Site | None]
    sentence: str
    fix: str
    binding: str | None
    count: int
    is_certain: bool


def describe_races(run: Connection, pairs: Iterable[Pair], sites: Sites) -> list[Race]:
    """The certain ones first. Stacks that have the same lines are one race, whichever came first."""
    firsts: dict[object, Pair] = {}
    counts: Counter[object] = Counter()
    for pair in pairs:
        key = frozenset(
            (sites.site(pair.process, each.stack), each.deed) for each in (pair.earlier, pair.later)
        )
        firsts.setdefault(key, pair)
        counts[key] += pair.times
    runtimes = dict(run.execute("SELECT process, runtime FROM recorded.processes").fetchall())
    races = (_race(pair, counts[key], runtimes[pair.process], sites) for key, pair in firsts.items())
    return sorted(races, key=lambda race: not race.is_certain)


def advice_on(races: list[Race]) -> Advice | None:
    if not races:
        return None
    sentences = [race.sentence for race in races[:MOST_NAMED]]
    if len(races) > MOST_NAMED:
        sentences.append(f"The run has {counted(len(races) - MOST_NAMED, 'other such pair')} of lines.")
    counts: Counter[Site] = Counter()
    for race in races:
        counts.update(dict.fromkeys(filter(None, reversed(race.sites)), race.count))
    return Advice(
        code=CODE,
        evidence=" ".join(sentences),
        fix=races[0].fix,
        binding=races[0].binding,
        count=sum(race.count for race in races),
        bytes=None,
        at_stake_ns=None,
        expected_ns=None,
        share=None,
        call_sites=[CountedSite(site.method, site.file, site.line, count) for site, count in counts.items()],
        kernels=[],
    )


def _race(pair: Pair, count: int, runtime: str, sites: Sites) -> Race:
    first, second = pair.earlier, pair.later
    kind = "unordered-free" if second.how == "frees" else "unordered-nodes" if pair.in_graph else CODE
    binding = sites.find(pair.process, second.stack).binding
    is_guess = any(each.grid_offset is not None for each in (first, second)) and second.how != "frees"
    return Race(
        sites=(sites.site(pair.process, first.stack), sites.site(pair.process, second.stack)),
        sentence=_sentence(pair, is_guess, count, sites),
        fix=fix_for(kind, FIXES[kind], runtime, binding, pair.api),
        binding=binding,
        count=count,
        is_certain=not is_guess,
    )


def _sentence(pair: Pair, is_guess: bool, count: int, sites: Sites) -> str:
    def at(stack: int | None, word: str = "at") -> str:
        site = sites.site(pair.process, stack)
        return f" {word} {site.brief}" if site else ""

    first, second, memory = pair.earlier, pair.later, pair.later.memory
    one, other = (each.deed + at(each.stack) for each in (first, second))
    place = f"the {NOUNS.get(memory.kind, 'buffer')} of {counted(memory.bytes, 'byte')}"
    place = UNNAMED.get(memory.kind) or place + at(memory.stack, "made at")
    if second.how == "frees":
        text = f"{place} is freed{at(second.stack)}, while {one} may still be using it."
    else:
        same = "what may be the same bytes" if is_guess else _shared_bytes(first, second)
        nothing = "No edge of their graph" if pair.in_graph else "Nothing"
        text = f"{one} {VERBS[first.how]} {place}, and {other} {VERBS[second.how]} {same}."
        text += f" {nothing} orders the two."
    return text[0].upper() + text[1:] + f" This happened {count:,} times." * (count > 1)


def _shared_bytes(first: Access, second: Access) -> str:
    is_plain = all(each.region.height * each.region.depth == 1 for each in (first, second))
    if not is_plain or first.memory.kind in ("host", "unknown", "array"):
        return "some of the same bytes"
    start, end = max(first.region.start, second.region.start), min(first.region.end, second.region.end)
    return f"the same bytes, {start:,} to {end - 1:,}"
