"""A stored run folds the libraries that are known when it is read."""

import lzma

import duckdb
import pytest

from interop_prof.analysis.run import analyse
from interop_prof.runtimes import NO_OWN_CODE
from running import ROOT

JAVA = ["ai.djl.pytorch.jni.JniUtils.add", "ai.djl.Model.fit", "acme.Net.train", "acme.Main.main"]


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def site(request, shell):
    """The site and the binding of a stack that was stored with nothing folded."""
    path = shell.folder / "1.iprof"
    path.write_bytes(lzma.decompress((ROOT / "tests/runs/format-1/arguments.xz").read_bytes()))
    if request.param == 2:
        assert shell.profiler("merge", "--quiet", "-o", "2.iprof", path).status == 0
        path = shell.folder / "2.iprof"

    def read(runtime, methods, folds=()):
        with duckdb.connect() as connection:
            connection.execute(f"ATTACH '{path}' AS run; USE run; DELETE FROM frames")
            connection.execute("UPDATE processes SET runtime = ?", [runtime])
            connection.executemany(
                "INSERT INTO frames (process, stack, depth, method) SELECT process, 1, ?, ? FROM processes",
                list(enumerate(methods)),
            )
        with analyse(path, folds=folds) as analysis:
            [found] = analysis.run.execute("SELECT method, binding FROM internal.sites").fetchall()
            return found

    return read


def test_a_framework_is_folded_by_its_own_runtimes_table(site):
    assert site("jvm", JAVA) == ("acme.Net.train", "DJL")
    assert site("jvm", JAVA, folds=["acme.Net."]) == ("acme.Main.main", "DJL")
    assert site("clr", JAVA) == (JAVA[0], None)
    assert site("clr", ["TorchSharp.torch.Tensor.add", "TorchSharp.Examples.Net.Run"]) == (
        "TorchSharp.Examples.Net.Run",
        "TorchSharp",
    )
    assert site("unknown", JAVA) == (JAVA[0], None)


def test_a_stack_that_is_left_with_none_of_the_users_code_says_so(site):
    assert site("jvm", [*JAVA[:2], "java.lang.Thread.run"]) == (NO_OWN_CODE, "DJL")
    assert site("jvm", [*JAVA[:2], "ai.djl.App.main"]) == ("ai.djl.App.main", "DJL")
