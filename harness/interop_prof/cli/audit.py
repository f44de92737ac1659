"""`audit`: check a binding's declarations against the C headers."""

import argparse
from pathlib import Path

from interop_prof.cli import options


def register(commands: options.Commands) -> None:
    examples = [
        "interop-prof audit ManagedCuda.dll",
        "interop-prof audit --accept known.txt jcuda.jar jcuda-natives.jar",
    ]
    parser = options.add_command(
        commands, "audit", "check a binding's declarations against the C headers", examples
    )
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", type=Path, help="assemblies, jars and JNI libraries")
    add(
        "--headers",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="look here first for headers and libraries",
    )
    add("--accept", metavar="FILE", type=Path, help="the findings that are known, and do not fail the audit")
    add(
        "--format",
        choices=["text", "json"],
        default="text",
        help="the report's format (default: %(default)s)",
    )
    parser.set_defaults(handle=audit)


def audit(arguments: argparse.Namespace) -> int:
    from interop_prof.audit.report import report_on

    report = report_on(arguments.files, arguments.headers, arguments.accept)
    print(report.as_json() if arguments.format == "json" else report.as_text(), end="")
    return 0 if report.passed else 1
