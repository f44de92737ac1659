"""One baseline serves a JUnit suite in any order, and a failure names its test."""

import pytest

from regressions.marked import check, java, profile, record

TESTS = ["storesSeven", "doublesOnes", "flipsABit"]


def run_suite(shell, order, *options):
    output, _ = profile(shell, java("Suite", *options, libraries=["junit*", "opentest4j*"]), *order)
    assert [line for line in output.splitlines() if line in TESTS] == order


@pytest.mark.slow
def test_a_suite_passes_in_another_order_and_an_extra_copy_names_its_test(shell, opencl):
    run_suite(shell, TESTS)
    record(shell, "--each-range")

    run_suite(shell, TESTS[::-1])
    status, output = check(shell, "--each-range")
    assert status == 0, output

    run_suite(shell, TESTS[::-1], "-Dwasteful=doublesOnes")
    status, output = check(shell, "--each-range")
    assert status == 1, output
    assert [name for name in TESTS if f"Suite.{name}" in output] == ["doublesOnes"], output
