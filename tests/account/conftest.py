import pytest

from account.sketches import Life


@pytest.fixture
def run(tmp_path):
    return Life(tmp_path)
