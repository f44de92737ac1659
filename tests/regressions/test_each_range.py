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


@pytest.mark.slow
def test_a_part_of_a_suite_is_checked_and_updated_by_itself(shell, opencl):
    run_suite(shell, TESTS)
    whole = record(shell, "--each-range")

    run_suite(shell, TESTS[1:2], "-Dwasteful=doublesOnes")
    assert "the run has no such range" in check(shell)[1]
    status, output = check(shell, "--range", "*.doublesOnes")
    assert (status, "no such range" in output, "copy" in output) == (1, False, True), output
    updated = record(shell, "--range", "*.doublesOnes")
    assert updated.count("\n") == whole.count("\n") + 1
    assert check(shell, "--range", "*.doublesOnes")[0] == 0
