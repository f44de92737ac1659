"""Two ranks under Open MPI's mpirun."""

import itertools
import os
import shutil
import socket
from pathlib import Path

import pytest

from profiles import kernels, launches, stored
from running import BUILD, PROFILER, ROOT, TARGETS

RANKS = [BUILD / "tests/engines/ranks", TARGETS / "kernels.ptx"]
TURNS = [(1, 3), (0, 2), (1, 3), (0, 2)]
"""The rank and its launches, in the order that the program's barriers enforce."""
ON_THIS_MACHINE = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_coll": "^hcoll,ucc",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    # Open MPI 4 looks for ssh even when it has no other host to reach.
    "OMPI_MCA_plm_rsh_agent": "false",
    # Some builds of hwloc list the GPUs through their APIs, which would put mpirun itself in the profile.
    "HWLOC_COMPONENTS": "-cuda,-opencl",
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
}


@pytest.fixture
def mpirun(shell, cuda):
    found = shutil.which("mpirun", path=f"{ROOT / '.toolchains/mpi/bin'}:{shell.env['PATH']}")
    if not found:
        pytest.skip("needs Open MPI's mpirun; `make test` installs it")
    libraries = Path(found).resolve().parent.parent / "lib"
    path = os.pathsep.join(filter(None, [shell.env.get("LD_LIBRARY_PATH"), str(libraries)]))
    shell.env.update(ON_THIS_MACHINE, LD_LIBRARY_PATH=path)
    return [found, "--oversubscribe", "--bind-to", "none", "-n", 2]


def check_job(shell, run, outcome):
    assert outcome.status == 0, outcome
    report = shell.report(run)
    assert (report["verdict"], launches(report), kernels(report)) == ("complete", (10, 10, 0), {"spin": 10})
    processes = sorted(report["processes"], key=lambda each: each["rank"])
    said = [f"rank {each['rank']} is process {each['pid']}" for each in processes]
    assert said == sorted(outcome.stdout.splitlines())
    assert [(each["host"], each["exit"]["status"]) for each in processes] == [(socket.gethostname(), 0)] * 2
    ranks = "SELECT rank FROM work JOIN processes USING (process) WHERE op = 'launch'"
    turns = itertools.groupby(stored(shell.folder / run, f"{ranks} ORDER BY origin_ns + start_ns"))
    assert [(rank, len(list(rows))) for (rank,), rows in turns] == TURNS


def test_each_rank_writes_a_run_and_merge_joins_them(shell, mpirun):
    outcome = shell.run(*mpirun, PROFILER, "exec", "-o", "rank-%q{OMPI_COMM_WORLD_RANK}.iprof", *RANKS)
    runs = sorted(path.name for path in shell.folder.iterdir())
    assert runs == ["rank-0.iprof", "rank-1.iprof"], outcome
    assert [launches(shell.report(run)) for run in runs] == [(4, 4, 0), (6, 6, 0)]
    assert shell.profiler("merge", "-o", "job.iprof", *runs).status == 0
    check_job(shell, "job.iprof", outcome)


def test_exec_mpirun_has_the_ranks_in_one_run(shell, mpirun):
    check_job(shell, "run.iprof", shell.run(*shell.profiling("exec", *mpirun, *RANKS)))
