"""Shell completion, and the examples in each command's help."""

import argparse
import re
import shlex
import subprocess
import sys

import pytest

from interop_prof.cli.main import build_parser
from running import PROFILER

[COMMANDS] = (
    each.choices for each in build_parser()._actions if isinstance(each, argparse._SubParsersAction)
)
# Calls the function that the script registered, as bash does on Tab.
PRESS_TAB = """
eval "$SCRIPT"
COMP_WORDS=(interop-prof "$@") COMP_CWORD=$#
$(complete -p interop-prof | sed 's/.* -F \\([^ ]*\\).*/\\1/')
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.fixture(scope="module")
def bash_script():
    return subprocess.run([PROFILER, "completion", "bash"], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def tab(shell, bash_script):
    for name in ("app.iprof", "app two.iprof", "app.jar", "app.dll"):
        (shell.folder / name).touch()
    (shell.folder / "spool").mkdir()

    def press(line):
        outcome = shell.run("bash", "-c", PRESS_TAB, "bash", *line.split(" "), env={"SCRIPT": bash_script})
        assert outcome.stderr == ""
        return set(outcome.stdout.splitlines())

    return press


RUNS = {"app.iprof", "app two.iprof"}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("", set(COMMANDS)),
        ("report ", RUNS | {"spool"}),
        ("report app.iprof --format j", {"json"}),
        ("diff app.iprof a", RUNS),
        ("diff --format json app.iprof a", RUNS),
        ("diff a b --fa", {"--fail-above", "--fail-slower"}),
        ("merge -o job.iprof app.iprof a", RUNS),
        ("env ", {"spool"}),
        ("java --quiet app.j", {"app.jar"}),
        ("java -Xmx1g -jar app.j", {"app.jar"}),
        ("dotnet a", {"app.dll"}),
        ("dotnet app.dll app.j", {"app.jar"}),
        ("exec --timeout 5 mkfif", {"mkfifo"}),
        ("exec ./app.j", {"./app.jar"}),
        ("exec --capture-range ", {"profiler-api"}),
        ("exec --metrics overv", {"overview"}),
        ("java --metrics overview,gld_eff", {"overview,gld_efficiency"}),
        ("completion ", {"bash", "zsh", "fish"}),
    ],
)
def test_bash_completes(tab, line, offered):
    assert tab(line) == offered


@pytest.mark.parametrize("command", COMMANDS)
def test_bash_completes_every_option(tab, command):
    assert tab(f"{command} -") == set(COMMANDS[command]._option_string_actions)


@pytest.mark.parametrize("name", ["zsh", "fish"])
def test_other_shells_get_every_command_and_the_metrics(shell, name):
    outcome = shell.profiler("completion", name)
    assert outcome.status == 0
    assert {*COMMANDS, "gld_efficiency"} <= set(re.findall(r"\w+", outcome.stdout))


def test_other_commands_do_not_load_the_generator(shell):
    code = "import sys, interop_prof.cli.main as cli; cli.build_parser(); print('shtab' in sys.modules)"
    assert shell.run(sys.executable, "-c", code).stdout == "False\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_parse(command):
    examples = COMMANDS[command].format_help().partition("\nexamples:\n")[2].strip().splitlines()
    assert examples
    for example in examples:
        assert build_parser().parse_args(our_words(example)).command == command


def our_words(example):
    """What a shell would pass us, from a line with a pipe, a redirection or a substitution."""
    inner = re.search(r"\$\((.*)\)", example)
    words = shlex.split(inner[1] if inner else example)
    end = next((index for index, word in enumerate(words) if word in ("|", ">")), None)
    return words[words.index("interop-prof") + 1 : end]
