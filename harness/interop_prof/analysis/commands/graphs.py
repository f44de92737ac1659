"""The nodes that each graph of one process has, as of the call being read."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

from interop_prof.analysis.commands.calls import Command

Nodes = dict[int, Command]
"""By handle, in the order in which they were made."""


class Graphs:
    def __init__(self) -> None:
        self._nodes: dict[int, Nodes] = {}
        self._disabled: dict[int, set[int]] = {}
        self._latest = 0
        self._replaced: Iterator[int] | None = None
        """The nodes that the next ones stand in for, if the graph is being changed."""
        self.changes = 0

    def follow(self, command: Command, terms: dict[str, str]) -> None:
        """For the verbs `graph` and `node`."""
        self.changes += 1
        if command.verb == "node":
            self._add(command)
            return
        self._latest, nodes = command.target, self._nodes.get(command.target, {})
        if command.event in nodes or (command.source and nodes):
            self._replaced = iter([command.event] if command.event else list(nodes))
            if "enabled" in terms:
                disabled = self._disabled[command.target]
                (disabled.discard if terms["enabled"] == "yes" else disabled.add)(command.event)
        else:  # A change to a node that is not known leaves the graph unknown.
            self._nodes[command.target], self._disabled[command.target] = {}, set()
            self._replaced = iter(()) if command.event else None

    def _add(self, node: Command) -> None:
        nodes = self._nodes.setdefault(self._latest, {})
        if self._replaced is None:
            nodes[node.event] = node
        elif handle := next(self._replaced, None):
            nodes[handle] = node._replace(event=handle, awaited=nodes[handle].awaited)

    def nodes(self, graph: int) -> Nodes:
        """Empty if they are not known. A disabled node does nothing, and still orders its neighbours."""
        disabled = self._disabled.get(graph, ())
        return {
            handle: node._replace(op="other", terms=None) if handle in disabled else node
            for handle, node in self._nodes.get(graph, {}).items()
        }


def in_order(nodes: Nodes) -> list[Command]:
    """Each after those that it follows."""
    handles = TopologicalSorter({handle: node.awaited for handle, node in nodes.items()}).static_order()
    return [nodes[handle] for handle in handles if handle in nodes]
