"""Keeps other people's text from acting on a terminal."""

import sys


def printable(text: str) -> str:
    """Spells out control characters, so that a kernel's name cannot move the cursor or fake a line."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def tell(message: str) -> None:
    """Prints one of our own lines, which the prefix sets apart from the program's."""
    for line in message.split("\n"):
        print("interop-prof:", printable(line), file=sys.stderr)
