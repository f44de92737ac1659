"""Turns each command of one process into the steps of format 2."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from interop_prof.analysis.commands.calls import Call, Command, Texts, terms_of
from interop_prof.analysis.commands.graphs import Graphs
from interop_prof.analysis.commands.memory import AddressSpace
from interop_prof.baselines.arguments import Names, read_arguments
from interop_prof.baselines.steps import Masks, Step, step_of
from interop_prof.baselines.work import extent, function_of, graph_steps, work_step

Placed = tuple[Step, int | None]
"""With its stack."""


def module_name(digest: int) -> str:
    return f"{digest >> 32:08x}"


class Describer:
    def __init__(
        self, texts: Texts, modules: Mapping[int | None, int], masks: Masks, with_arguments: bool
    ) -> None:
        self.space, self.graphs = AddressSpace(texts), Graphs()
        self._texts, self._modules, self._masks, self._with_arguments = texts, modules, masks, with_arguments

    def steps(self, call: Call, command: Command | None, names: Names) -> Iterator[Placed]:
        """Most launches have no command."""
        if call.op == "graph" and (not command or command.op == "graph"):
            yield from self._graph(call, command, names)
        elif command and command.op == "free":
            yield step_of("free", "", {"of": self._end(command.target, 0, False, names)}), call.stack
        elif command and (command.verb != "work" or command.op == "other"):
            values = self._terms(command) | self._ends(command, "", names) | {"bytes": call.bytes or None}
            yield step_of("call", function_of(call, self._texts), values), command.stack
        elif call.work:
            step = work_step(call, call.work, self._texts)
            direction = {"map": "DtoH", "unmap": "HtoD"}.get(step.kind, step.name)
            values = dict(step.fields) | (
                self._terms(command) | self._ends(command, direction, names) if command else {}
            )
            yield self._step(step.kind, step.name, values, call.kernel, call.arguments, names), call.stack

    def _graph(self, call: Call, launch: Command | None, names: Names) -> Iterator[Placed]:
        if not (nodes := self.graphs.nodes(launch.target) if launch else {}):
            return iter([(step, call.stack) for step in graph_steps(call, self._texts)])
        places = {handle: place for place, handle in enumerate(nodes)}
        steps = [(step_of("graph", "", {"nodes": len(nodes)}), call.stack)]
        for handle, node in nodes.items():
            distances = sorted(places[handle] - places[each] for each in node.awaited if each in places)
            steps.append((self._node(node, ",".join(map(str, distances)) or None, names), node.stack))
        return iter(steps)

    def _node(self, node: Command, after: str | None, names: Names) -> Step:
        values = self._terms(node) | {"after": after}
        if node.op == "launch":
            values |= {key: extent(str(values.get(key, 0))) for key in ("grid", "block")}
            return self._step(
                "kernel", self._texts.get(node.kernel, "unnamed"), values, node.kernel, node.arguments, names
            )
        if node.op not in ("copy", "memset"):
            return step_of("node", str(values.get("kind", "disabled")), values)
        direction = str(values.get("direction", ""))
        return step_of(
            node.op, direction, values | self._ends(node, direction, names) | {"bytes": node.bytes}
        )

    def _step(
        self,
        kind: str,
        name: str,
        values: Mapping[str, object],
        kernel: int | None,
        arguments: int | None,
        names: Names,
    ) -> Step:
        module = self._modules.get(kernel)
        step = step_of(kind, name, {**values, "module": module and module_name(module)})
        if kind != "kernel" or arguments is None or not self._with_arguments:
            return step
        return replace(
            step,
            arguments=read_arguments(self._texts.get(arguments, ""), self.space, names, name, self._masks),
        )

    def _terms(self, command: Command) -> dict[str, object]:
        return {
            **terms_of(self._texts.get(command.terms)),
            "blocking": None if command.blocks == "no" else "yes",
        }

    def _ends(self, command: Command, direction: str, names: Names) -> dict[str, object]:
        """The address that a map gives out is the driver's choice."""
        source = 0 if command.op == "map" and direction == "HtoD" else command.source
        target = 0 if command.op == "map" and direction == "DtoH" else command.target
        return {
            "from": self._end(source, command.source_offset, direction.startswith("H"), names),
            "to": self._end(target, command.target_offset, direction.endswith("H"), names),
        }

    def _end(self, address: int, offset: int, is_host: bool, names: Names) -> str | None:
        """Host memory that the driver did not allocate has no name, since a collector may move it."""
        memory, within = self.space.find(address) or (0 if is_host else address, 0)
        return names.of(memory, within + offset) if memory else None
