"""The nodes that each graph of one process has, as of the call being read."""

from graphlib import TopologicalSorter

from interop_prof.analysis.commands.calls import Command

Nodes = dict[int, Command]
"""By handle, in the order in which they were made."""


class Graphs:
    def __init__(self) -> None:
        self._nodes: dict[int, Nodes] = {}
        self._disabled: dict[int, set[int]] = {}
        self._latest = 0
        self._is_amending = False
        self.changes = 0

    def follow(self, command: Command, terms: dict[str, str]) -> None:
        """For the verbs `graph` and `node`."""
        self.changes += 1
        if command.verb == "node":
            self._add(command)
            return
        self._latest, self._is_amending = command.target, bool(command.event)
        disabled = self._disabled.setdefault(command.target, set())
        if not command.event:
            self._nodes[command.target] = {}
            disabled.clear()
        elif command.event not in self._nodes.get(command.target, ()):
            self._nodes[command.target] = {}  # The handle is from an earlier description, or from none.
        elif "enabled" in terms:
            (disabled.discard if terms["enabled"] == "yes" else disabled.add)(command.event)

    def _add(self, node: Command) -> None:
        nodes = self._nodes.setdefault(self._latest, {})
        if not self._is_amending:
            nodes[node.event] = node
        elif node.event in nodes:
            nodes[node.event] = node._replace(awaited=nodes[node.event].awaited)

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
