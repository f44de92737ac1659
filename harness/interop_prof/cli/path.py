"""`path`: say where a file that users build against is."""

import argparse
import os
import sys

from interop_prof import runtimes
from interop_prof.cli import options


def register(commands: options.Commands) -> None:
    paths = {name: find for each in runtimes.installed().values() for name, find in each.paths.items()}
    examples = ['javac -cp "$(interop-prof path java-api)" Main.java']
    parser = options.add_command(commands, "path", "print where an installed file is", examples)
    parser.add_argument("name", metavar="NAME", choices=paths, help=f"one of: {', '.join(paths)}")
    parser.set_defaults(handle=path, paths=paths)


def path(arguments: argparse.Namespace) -> int:
    sys.stdout.buffer.write(os.fsencode(f"{arguments.paths[arguments.name]()}\n"))
    return 0
