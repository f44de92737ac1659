"""Measures the HTML report's size, opening time and frame rate.

Opening is the median time from navigation to the end of the first drawing. The frame rate is that of panning
in headless Chromium, which draws in software and caps it at 60. The benchmark fails if a page of a million
launches misses a target in `misses`.

It records the overhead benchmark's Java program: JCuda on an NVIDIA GPU, or else JOCL. `make
benchmark-programs` builds that.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from costs.bench import Bench, shared_environment
from costs.contender import Contender
from costs.variants import cuda_programs, opencl_programs
from playwright.sync_api import Browser, Page, sync_playwright

from interop_prof.machine.cuda import find_cuda

BUILD = Path(__file__).resolve().parent.parent / "build"
PROFILER = [sys.executable, "-m", "interop_prof"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
OPENINGS, FRAMES = 7, 120
THOUSAND, MILLION = 1_000, 1_000_000
MOST_BYTES, MOST_SLOWDOWN, LEAST_RATE = 20_000_000, 3, 30

NEXT_FRAME = "await new Promise(requestAnimationFrame);"
PRESS = "dispatchEvent(new KeyboardEvent('keydown', {key: 'adda'[i % 4]}));"
PAN = f"async frames => {{ for (let i = 0; i < frames; i++) {{ {PRESS} {NEXT_FRAME} }} }}"


@dataclass(frozen=True)
class Figures:
    size: int
    writing_s: float
    opening_ms: float
    frames_a_second: float


def record(launches: int, run: Path, scratch: Path) -> None:
    cuda = find_cuda()
    bench = Bench(
        BUILD,
        scratch,
        shared_environment(BUILD, scratch, cuda),
        ["java"],
        ["sites"],
        None,
        1,
        0,
        0,
        0,
        bool(cuda.devices),
    )
    [program] = (cuda_programs if cuda.devices else opencl_programs)(bench)
    with Contender(bench, program, "sites") as contender:
        contender.wait_until_ready()
        contender.batch("eight", launches)
        contender.finish()
        shutil.move(contender.run, run)


def open_page(browser: Browser, file: Path) -> tuple[Page, float]:
    """In a context of its own, so nothing is cached. The page marks the end of its first drawing."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(file.as_uri())
    page.wait_for_function("() => performance.getEntriesByName('opened').length")
    return page, page.evaluate("performance.getEntriesByName('opened')[0].startTime")


def opening_ms(browser: Browser, file: Path) -> float:
    page, milliseconds = open_page(browser, file)
    page.close()
    return milliseconds


def frame_rate(browser: Browser, file: Path) -> float:
    """Pans once in every frame, with two thirds of the work in sight."""
    page, _ = open_page(browser, file)
    page.locator("#chart").scroll_into_view_if_needed()
    page.keyboard.press("w")
    start = time.perf_counter()
    page.evaluate(PAN, FRAMES)
    elapsed = time.perf_counter() - start
    page.close()
    return FRAMES / elapsed


def measure(browser: Browser, launches: int, runs: Path, folder: Path) -> Figures:
    run, file = runs / f"{launches}.iprof", folder / f"{launches}.html"
    if not run.exists():
        record(launches, run, folder)
    start = time.perf_counter()
    subprocess.run([*PROFILER, "report", str(run), "-o", str(file)], check=True)
    writing_s = time.perf_counter() - start
    opening = statistics.median(opening_ms(browser, file) for _ in range(OPENINGS))
    return Figures(file.stat().st_size, writing_s, opening, frame_rate(browser, file))


def misses(small: Figures, large: Figures) -> list[str]:
    targets = {
        f"at most {MOST_BYTES:,} bytes": large.size <= MOST_BYTES,
        f"opens in {MOST_SLOWDOWN} times the time": large.opening_ms <= MOST_SLOWDOWN * small.opening_ms,
        f"pans at {LEAST_RATE} frames a second": large.frames_a_second >= LEAST_RATE,
    }
    return [target for target, met in targets.items() if not met]


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("launches", nargs="*", type=int, help="sizes besides a thousand and a million")
    parser.add_argument(
        "--runs", type=Path, help="keep the runs in this folder, as N.iprof, and reuse any there"
    )
    options = parser.parse_args()
    sizes = sorted({THOUSAND, MILLION, *options.launches})
    if not (chromium := shutil.which("chromium")):
        return "This needs `chromium` on PATH."
    results = {}
    print("| Launches | Size | Written in | Opens in | Frames a second |\n|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        for launches in sizes:
            found = results[launches] = measure(browser, launches, options.runs or Path(folder), Path(folder))
            times = f"{found.writing_s:.1f} s | {found.opening_ms:.0f} ms | {found.frames_a_second:.0f}"
            print(f"| {launches:,} | {found.size / 1e6:.2f} MB | {times} |", flush=True)
    missed = misses(results[THOUSAND], results[MILLION])
    return f"A million launches missed: {'; '.join(missed)}." if missed else None


if __name__ == "__main__":
    sys.exit(main())
