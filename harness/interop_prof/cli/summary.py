"""Shows a run that has just been saved, on standard error."""

import shlex

from interop_prof.analysis.budget import within_budget
from interop_prof.analysis.profile import Verdict
from interop_prof.analysis.run import Analysis
from interop_prof.reports.text import summary
from interop_prof.terminal import printable, standard_error, tell, working


def show(analysis: Analysis, quiet: bool) -> Verdict:
    with working("Summarising the run"):
        _, judgement = within_budget(analysis.run, lambda: (quiet or analysis.first_fix, analysis.judgement))
    if quiet:
        for diagnostic in judgement.diagnostics[: len(judgement.failures)] + judgement.other_diagnostics:
            tell(f"{diagnostic.code}: {diagnostic.message}")
        return judgement.verdict
    name, page = (printable(shlex.quote(str(each))) for each in (analysis.path, f"{analysis.path.stem}.html"))
    with standard_error() as stream:
        print(file=stream)
        summary.write(analysis, stream)
        print(f"\nSaved {name}. For its timeline: interop-prof report {name} -o {page}", file=stream)
    return judgement.verdict
