import pytest

from diff.pairs import Pair


@pytest.fixture
def runs(shell):
    return Pair(shell)


@pytest.fixture
def slower(runs):
    return runs.make_slower()
