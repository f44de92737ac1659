"""Copies this installation, so that a test can put it in an odd place or damage it."""

import os
import shutil
import sys
import sysconfig
from importlib.resources import files
from pathlib import Path

PACKAGES = ("interop_prof", "interop_prof_java", "interop_prof_dotnet")


def copy_installation(shell, prefix):
    """Gives its Python and its folder of packages. Unlike a venv, the prefix may have a colon."""
    site = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    for name in PACKAGES:
        shutil.copytree(Path(__import__(name).__file__).parent, site / name)
        library = next(each for each in files(name).iterdir() if each.name.endswith(".so"))
        shutil.copytree(Path(str(library)).parent, site / name, dirs_exist_ok=True)
    # PYTHONPATH may lead to the installation itself, and so has to come after the copy.
    others = [*filter(None, shell.env.pop("PYTHONPATH", "").split(os.pathsep)), sysconfig.get_path("purelib")]
    (site / "others.pth").write_text("\n".join(others))
    (site / "nvidia").symlink_to(next(path for each in others if (path := Path(each, "nvidia")).exists()))
    (prefix / "pyvenv.cfg").write_text(f"home = {Path(sys.executable).resolve().parent}\n")
    (prefix / "bin").mkdir()
    (prefix / "bin/python").symlink_to(Path(sys.executable).resolve())
    return prefix / "bin/python", site
