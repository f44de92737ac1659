"""Installs what `make wheel` built, as a cluster with glibc 2.28 and no compiler would."""

import shutil
import sys
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from profiles import launches
from running import BUILD, ROOT, TARGETS

pytestmark = [pytest.mark.slow, pytest.mark.wheel]

# pip takes a manylinux_2_N tag literally, where a machine would also accept every older one.
PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(5, 29))]
PROGRAMS = {"java": "JOCLVectorAdd.jar", "dotnet": "OpenCLVectorAdd/OpenCLVectorAdd.dll"}


def dynamic_tags(library):
    with library.open("rb") as file:
        return {tag.entry.d_tag for tag in ELFFile(file).get_section_by_name(".dynamic").iter_tags()}


def dotnet_without_sdk(folder):
    whole = ROOT / ".toolchains/oldest/lib/dotnet"
    folder.mkdir()
    shutil.copy(whole / "dotnet", folder)
    for part in ("host", "shared"):
        (folder / part).symlink_to(whole / part)
    return folder


def test_the_wheel_profiles_both_runtimes_with_no_compiler(shell, opencl):
    def run(*command, **options):
        outcome = shell.start(*command, **options).finish(timeout=900)
        assert outcome.status == 0, outcome
        return outcome

    [wheel] = BUILD.glob("wheel/*-py3-none-manylinux_2_28_x86_64.whl")
    prefix, pip = shell.folder / "venv", [sys.executable, "-m", "pip"]
    platforms = [f"--platform={platform}" for platform in PLATFORMS]
    run(*pip, "download", *platforms, "--only-binary=:all:", "--dest=wheels", f"{wheel}[audit]")
    run(sys.executable, "-m", "venv", prefix)

    shell.env.update(PATH=prefix / "bin", DOTNET_ROOT=dotnet_without_sdk(shell.folder / "runtime"))
    run("pip", "install", "--no-compile", "--no-index", "--find-links=wheels", wheel)
    libraries = list(prefix.glob("lib/*/site-packages/interop_prof*/*.so"))
    assert len(libraries) == 3
    assert not {"DT_RPATH", "DT_RUNPATH"} & set().union(*map(dynamic_tags, libraries))
    assert Path(run("interop-prof", "path", "java-api").stdout.strip()).is_relative_to(prefix)

    for command, program in PROGRAMS.items():
        outcome = run(
            "interop-prof", command, "-o", "run.iprof", "--force", *shell.reporting(), TARGETS / program
        )
        report = shell.reported(outcome)
        assert (report["verdict"], launches(report)) == ("complete", (1, 1, 0))
        [site] = report["kernels"][0]["call_sites"]
        assert site["file"].endswith((".java", ".cs")) and site["line"]
