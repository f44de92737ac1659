"""The phrases that the text, the page and the gates share."""

from interop_prof.comparison.elapsed import Cause, Elapsed, PartShift
from interop_prof.comparison.methods import LineShift
from interop_prof.comparison.noise import Shift
from interop_prof.comparison.sides import Side
from interop_prof.reports.text.account import doing
from interop_prof.units import duration

UNPLACED = {
    "gc-pause": "A pause has no line: look for code that allocates more.",
    "profiler": "That is the cost of recording, and not the program's.",
    "shutdown": "",
}


def signed(nanoseconds: int | None) -> str:
    if not nanoseconds:
        return duration(nanoseconds)
    return ("+" if nanoseconds > 0 else "-") + duration(abs(nanoseconds))


def signed_percent(percent: float | None) -> str:
    return "" if percent is None else f"{percent:+,.1f}%"


def amount(shift: Shift) -> str:
    """`+1.20 s, +50.0%`."""
    return ", ".join(filter(None, [signed(shift.change_ns), signed_percent(shift.percent)]))


def from_to(shift: Shift) -> str:
    return f"from {duration(shift.old_ns)} to {duration(shift.new_ns)} ({amount(shift)})"


def place_of(file: str | None, *lines: int | None) -> str:
    """`Main.java:31`, or `Main.java:31→34` if an edit has moved it."""
    numbers = "→".join(dict.fromkeys(str(number) for number in lines if number))
    return ":".join(filter(None, [file, numbers]))


def what_moved(line: LineShift) -> str:
    return doing(line.moved) if line.moved.total_ns else ""


def cause_sentence(elapsed: Elapsed, cause: Cause) -> str:
    part, way = cause.part, "increase" if elapsed.change_ns > 0 else "decrease"
    opening = f"The largest {way} is in {part.name} ({signed(part.change_ns)})"
    if not (cause.method and cause.line):
        lacking = "No one method accounts for that." if elapsed.methods else "There are no lines to compare."
        return f"{opening}. {UNPLACED.get(part.part, lacking)}".rstrip()
    line, time = cause.line.moved, signed(cause.method.parts[part.part])
    where = f", chiefly at {line.brief}" if line.line else ""
    where += " in the old run" if line.line and not cause.line.new_line else ""
    return f"{opening}. There, {cause.method.method} changed most ({time}){where}."


def doubt(part: PartShift) -> str:
    return (
        f"A cold cache or a busy machine could explain the change in {part.name} ({signed(part.change_ns)}). "
        "If your change does not, record both runs again."
    )


def lacks_elapsed_time(side: Side) -> str:
    if not side.setup.processes:
        return f"{side.path} has no elapsed time, since no process in it used a GPU."
    return f"{side.path} has no elapsed time, since it holds a recording of format 1, which lacks that."


def ending(side: Side) -> str:
    if side.setup.timed_out:
        return f"--timeout ended the program of {side.path}"
    worst = min(side.setup.bad_endings, key=lambda each: (each.status, each.signal or ""))
    how = f"was ended by {worst.signal}" if worst.signal else f"exited with status {worst.status}"
    return f"{'A process' if side.setup.processes > 1 else 'The program'} of {side.path} {how}"
