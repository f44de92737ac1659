import pytest

from interop_prof.cli.main import build_parser


@pytest.mark.parametrize(
    ("line", "program", "quiet"),
    [
        ("java --quiet -Xmx1g app.jar --quiet -o x", "-Xmx1g app.jar --quiet -o x", True),
        ("java -Xmx1g --quiet app.jar", "-Xmx1g --quiet app.jar", False),
        ("java --qui app.jar", "--qui app.jar", False),
        ("java --timeout=5 -p mods -m a/b.C", "-p mods -m a/b.C", False),
        ("java --version", "--version", False),
        ("exec -o a --quiet -- --quiet -- x", "--quiet -- x", True),
        ("exec ls -- -h", "ls -- -h", False),
        ("dotnet app.dll --help", "app.dll --help", False),
    ],
)
def test_our_options_end_at_the_first_other_token(line, program, quiet):
    arguments = build_parser().parse_args(line.split())
    assert (arguments.program, arguments.quiet) == (program.split(), quiet)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "profile",
        "exec",
        "exec -o",
        "exec --quit true",
        "exec --timeout 0 true",
        "exec --timeout nan true",
        "exec --timeout 1,5 true",
        "report",
        "report a --format xml",
        "report a --form json",
    ],
)
def test_a_wrong_command_line_is_status_2(shell, line):
    outcome = shell.profiler(*line.split())
    assert (outcome.status, "Traceback" in outcome.stderr) == (2, False)


def test_a_value_that_starts_with_a_dash_gets_its_cure(shell):
    assert "write --time-range=VALUE" in shell.profiler("report", "a", "--time-range", "-5s:").stderr


def test_a_missing_command_is_status_125(shell):
    outcome = shell.profiler("exec", "no-such-command")
    assert (outcome.status, list(shell.folder.iterdir())) == (125, [])
    assert "no-such-command" in outcome.stderr
