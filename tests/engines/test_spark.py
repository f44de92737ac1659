"""A Spark job whose executors, which we do not start, launch kernels."""

import collections

import pytest

from profiles import copies, kernels, launches, stored
from running import BUILD, ROOT, TARGETS

SPARK = ROOT / ".toolchains/spark/pyspark"
JOB = BUILD / "tests/engines/SparkVectorAdd.jar"
TASKS = 12
SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.jars": f"{TARGETS}/JOCLVectorAdd.jar,{TARGETS}/lib/jocl.jar",
    "spark.log.level": "WARN",
    # Otherwise the first executor to start could take every task.
    "spark.cores.max": 2,
    "spark.scheduler.minRegisteredResourcesRatio": 1,
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "500s",
}

pytestmark = pytest.mark.slow


@pytest.fixture
def spark_submit(shell):
    if not (SPARK.exists() and JOB.exists()):
        pytest.skip("needs Spark; `make test-slow` installs it")
    # The workers write into Spark's home, so the test has one of its own.
    home = shell.folder / "spark"
    home.mkdir()
    for name in ("bin", "jars"):
        (home / name).symlink_to(SPARK / name)
    (home / "RELEASE").touch()
    shell.env.update(
        SPARK_HOME=home,
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_DIRS=shell.spools,
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
    )
    return [home / "bin/spark-submit", *(f"--conf={name}={value}" for name, value in SETTINGS.items())]


def test_two_executors_record_into_a_spool(shell, opencl, spark_submit):
    variables = shell.profiler("env", "--plain", "spool").stdout.splitlines()
    options = [f"--conf=spark.executorEnv.{variable}" for variable in variables]
    outcome = shell.start(*spark_submit, *options, JOB).finish(timeout=600)
    assert outcome.status == 0, outcome.stderr
    sums, executors = zip(*(map(int, line.split()) for line in outcome.stdout.splitlines()), strict=True)
    assert list(sums) == [2 * number for number in range(TASKS)]

    assert shell.profiler("merge", "-o", "job.iprof", "spool").status == 0
    report = shell.report("job.iprof")
    assert (report["verdict"], launches(report)) == ("complete", (TASKS, TASKS, 0))
    assert kernels(report) == {"add": TASKS}
    assert copies(report) == {"HtoD": (2 * TASKS, 800_000 * TASKS), "DtoH": (TASKS, 400_000 * TASKS)}
    assert [process["runtime"] for process in report["processes"]] == ["jvm", "jvm"]
    by_process = (
        "SELECT pid, count(*) FROM work JOIN processes USING (process) WHERE op = 'launch' GROUP BY pid"
    )
    assert dict(stored(shell.folder / "job.iprof", by_process)) == collections.Counter(executors)
