"""What a reader of a log must know to trust it. Each sentence becomes a comment."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from interop_prof.analysis.run import Analysis
from interop_prof.metrics.catalogue import METRICS, RETIRED
from interop_prof.reports.cuda_profile import columns
from interop_prof.reports.cuda_profile.config import Config
from interop_prof.reports.cuda_profile.lines import Context

_VERDICTS = {
    "empty": "This log is empty, because the run recorded no launch or copy.",
    "partial": "This log may lack rows, because the run is partial.",
}


def of_the_run(analysis: Analysis, config: Config) -> Iterator[str]:
    judgement = analysis.judgement
    if analysis.selected:
        yield f"This log covers the run {analysis.selected}."
    if judgement.verdict in _VERDICTS:
        yield _VERDICTS[judgement.verdict]
    if judgement.verdict == "empty" and config.waits_for_start:
        yield "The config has `enableonstart 0`, so only work after CUDA's ProfilerStart is recorded."
    yield from (f"{diagnostic.code}: {diagnostic.message}" for diagnostic in judgement.diagnostics)


def approximations(counters: Sequence[str]) -> Iterator[str]:
    for name in counters:
        if name in METRICS and METRICS[name].approximate:
            yield f"{name} is an approximation: today's GPUs have no such counter. {METRICS[name].meaning}"


def unmeasured(counters: Sequence[str], measured: Mapping[str, bool]) -> Iterator[str]:
    """`measured` says, of each counter that a replay asked for, whether any launch has a value."""
    if undefined := [name for name in counters if name in measured and not measured[name]]:
        yield f"No launch has a value for {', '.join(undefined)}: it is undefined, or this GPU lacks it."
    if missing := [name for name in counters if name not in measured and name not in RETIRED]:
        yield (
            f"This run has no value for {', '.join(missing)}. Counters are read from CUDA kernels, as the "
            "run is recorded: follow its diagnostics, or record again with CUDA_PROFILE set and this config."
        )


def opencl_gaps(context: Context, options: Collection[str]) -> Iterator[str]:
    if context.api != "opencl":
        return
    if missing := [option for option in columns.NOT_IN_OPENCL if option in options]:
        yield f"OpenCL runs do not record {', '.join(missing)}, so those fields are empty."
    if context.unsized and {"gridsize", "gridsize3d", "threadblocksize"} & set(options):
        yield "A launch that leaves its work-group size to the driver has no sizes here. Pass a local size."
