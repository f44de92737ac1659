"""The events behind the advice that no program on the test double can earn."""

from interop_prof.analysis.instances.culprits import find_culprits
from interop_prof.analysis.profile import Advice, CountedSite
from interop_prof.analysis.run import analyse
from page.sketching import MS, Sketch


def advice(code, kernels=()):
    sites = [CountedSite("Main.step", "Main.java", 30, 1)]
    return Advice(code, "", "", None, 1, None, None, None, None, sites, list(kernels))


def test_only_the_launches_that_faulted_or_were_measured_are_blamed(tmp_path):
    run = Sketch(tmp_path)
    step, other = run.stack("Main.step:30"), run.stack("Main.other:40")
    for start, name, stack in ((10, "blur", step), (20, "blur", step), (30, "sum", step), (40, "sum", other)):
        run.launch(name, start * MS, 5 * MS, stack=stack)
    fault = {"api": "cuda", "cause": "page-fault", "direction": "HtoD", "bytes": 4096}
    run.insert("implicit_copies", start_ns=21 * MS, duration_ns=MS, **fault)
    with analyse(run.save()) as analysis:
        typical = find_culprits(analysis.views, [advice("page-faults"), advice("divergence", ["sum"])])
        found = analysis.views.execute("SELECT item, start_ns FROM culprits ORDER BY ALL").fetchall()
    assert found == [(0, 20 * MS), (1, 30 * MS)]
    assert [(each.track, each.start_ns) for each in typical] == [("stream", 20 * MS), ("stream", 30 * MS)]
