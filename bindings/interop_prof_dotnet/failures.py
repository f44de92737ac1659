"""Shortens hostfxr's account of why a program cannot start to one line, with the cause and the cure."""

import re
from pathlib import Path

from .installations import BASE_FRAMEWORK, Installation, version_key

MISSING_FRAMEWORK = re.compile(r"^Framework: '([\w.]+)', version '([^']+)'", re.MULTILINE)
FRAMEWORK_TITLES = {BASE_FRAMEWORK: ".NET", "Microsoft.AspNetCore.App": "ASP.NET Core"}
DESKTOP_FRAMEWORK = "Microsoft.WindowsDesktop.App"


def explain(account: str, assembly: str, hostfxr: str, root: str, origin: str) -> str:
    program = Path(assembly)
    if missing := MISSING_FRAMEWORK.search(account):
        installation = Installation(Path(root), Path(hostfxr), origin)
        return f"{program.name} needs {_missing_framework(missing[1], missing[2], installation)}"
    if "libhostpolicy.so" in account and program.with_name("hostpolicy.dll").exists():
        return (
            f"{program.name} is self-contained for Windows. "
            "Publish it with `--runtime linux-x64`, or with `--self-contained false`."
        )
    cause = " ".join(account.split()).removesuffix(".")
    return f".NET cannot start {program.name}: {cause}. Correct that, or build the program again."


def _missing_framework(name: str, wanted: str, installation: Installation) -> str:
    if name.startswith(DESKTOP_FRAMEWORK):
        return (
            f"{name} (Windows Forms or WPF), which exists only on Windows. "
            "Move its GPU work into a console program or a library, and profile that."
        )
    title, versions = FRAMEWORK_TITLES.get(name, name), installation.versions(name)
    cause = (
        f"{title} {wanted}, and {installation.root} ({installation.origin}) "
        f"has {', '.join(versions) or 'none'}."
    )
    if versions and version_key(versions[-1]) > version_key(wanted):
        return f"{cause} Its roll-forward policy rules those out: set DOTNET_ROLL_FORWARD=Major."
    return f"{cause} Install {title} {wanted} or newer, and put its `dotnet` first on PATH."
