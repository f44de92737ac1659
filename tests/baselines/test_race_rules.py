"""The order and the overlaps behind `unordered-access`, against plain definitions of each."""

from hypothesis import given, settings
from hypothesis import strategies as st

from interop_prof.analysis.commands.calls import Command
from interop_prof.analysis.commands.graphs import Graphs
from interop_prof.analysis.races.order import WIDEST, Order
from interop_prof.analysis.races.regions import Region, overlap

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
ORDERINGS = ["legacy", "blocking", "blocking", "in_order", "out_of_order", "out_of_order"]
VERBS = ["work", "work", "work", "mark", "barrier", "finish", "await"]
STEPS = st.tuples(st.sampled_from(VERBS), st.integers(0, 5), st.lists(st.integers(1, 30), max_size=2))


def follows_by_stream(verb, stream, awaited, earlier_verb, earlier_stream):
    kinds = {ORDERINGS[stream], ORDERINGS[earlier_stream]}
    if kinds != {"out_of_order"}:
        return stream == earlier_stream or kinds == {"legacy", "blocking"}
    return stream == earlier_stream and (earlier_verb == "barrier" or (verb != "work" and not awaited))


@SEEDED
@given(st.lists(STEPS, max_size=30))
def test_clocks_agree_with_the_graph_of_what_waits_for_what(steps):
    order, commands, before, moments, seen = Order(), {}, {}, {}, set()
    for number, (verb, stream, events) in enumerate(steps, 1):
        order.advance(number)
        lane, awaited = (
            order.lane(stream, 0, ORDERINGS[stream]),
            [each for each in events if each in commands],
        )
        by_stream = [
            each
            for each in commands
            if follows_by_stream(verb, stream, awaited * (verb != "finish"), *commands[each])
        ]
        direct = {"await": awaited, "finish": by_stream}.get(verb, awaited + by_stream)
        closure = seen.union(direct, *(before[each] for each in direct))
        if verb in ("finish", "await"):
            order.learn(order.earlier(lane) if verb == "finish" else order.of_events(awaited), number)
            seen = closure
            continue
        moment = order.submit(lane, awaited, number, verb)
        found = {
            each
            for each, (chain, tick, _) in moments.items()
            if tick <= order.last_before(chain, moment.clock)
        }
        assert found == closure
        commands[number], before[number], moments[number] = (verb, stream), closure, moment


SMALL = st.integers(1, 4)
REGIONS = st.builds(Region, st.integers(0, 40), SMALL, SMALL, st.integers(4, 9), SMALL, st.integers(30, 40))


def bytes_of(region):
    rows = (
        z * region.slice_pitch + y * region.pitch for z in range(region.depth) for y in range(region.height)
    )
    return {region.start + row + x for row in rows for x in range(region.width)}


@SEEDED
@given(REGIONS, REGIONS)
def test_rectangles_overlap_only_if_they_share_a_byte(one, other):
    assert overlap(one, other) == bool(bytes_of(one) & bytes_of(other))


def test_a_gate_holds_its_commands_however_many_there_are():
    order = Order()
    lane, events = order.lane(0, 0, "in_order"), range(1, 2 * WIDEST)
    for event in events:
        order.close_gate(event)
    moments = [order.submit(lane, [event]) for event in events]
    assert max(len(moment.clock) for moment in moments) <= WIDEST + 1
    for event, moment in zip(events, moments, strict=True):
        assert order.gate_of(moment)
        order.open_gate(event)
        assert not order.gate_of(moment)


def test_an_updated_graph_keeps_its_handles_its_edges_and_what_was_disabled():
    def command(verb, **fields):
        return Command(**dict.fromkeys(Command._fields, 0) | {"verb": verb, "awaited": ()} | fields)

    graphs = Graphs()
    for each, terms in [
        (command("graph", target=9), {}),
        (command("node", op="copy", event=1), {}),
        (command("node", op="copy", event=2, awaited=(1,)), {}),
        (command("graph", target=9, event=1), {"enabled": "no"}),
        (command("graph", target=9, source=8), {}),
        (command("node", op="copy", event=3, bytes=4), {}),
        (command("node", op="copy", event=4, bytes=8, awaited=(3,)), {}),
    ]:
        graphs.follow(each, terms)
    found = [(handle, node.op, node.bytes, node.awaited) for handle, node in graphs.nodes(9).items()]
    assert found == [(1, "other", 4, ()), (2, "copy", 8, (1,))]
