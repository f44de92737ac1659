"""The size that a declaration asks for. PoCL checks only scalars, so these refusals are made up."""

from types import SimpleNamespace

import pytest

from interop_prof.analysis.failures.arguments import refused_argument

UNKNOWN = "which has 2 arguments. The driver does not say what size that argument has."


@pytest.mark.parametrize(
    ("declaration", "ending"),
    [
        ("const int3 shape /* x, y */", "(int3 shape) of k, which takes 16 bytes."),
        ("unsigned short int n", "which takes 2 bytes."),
        ("uchar16 block", "which takes 16 bytes."),
        ("__global const real * restrict x", "(__global real* x) of k, which takes the 8 bytes of a cl_mem."),
        ("read_only image2d_t picture", "which takes the 8 bytes of a cl_mem."),
        ("__local float tile[]", "which takes a null value and a size above 0."),
        ("real alpha", f"(real alpha) of k, {UNKNOWN}"),
        ("\n#if WIDE\nlong\n#else\nint\n#endif\nn", f"argument 1 of k, {UNKNOWN}"),
        ("PAIR(int, n)", f"argument 1 of k, {UNKNOWN}"),
    ],
)
def test_a_size_is_given_only_for_a_built_in_type(declaration, ending):
    call = SimpleNamespace(
        parameter={"arg_index": 1, "arg_size": 3}.get,
        error="CL_INVALID_ARG_SIZE",
        numbers={"argument_count": 2},
        texts={"kernel": "k", "parameters": f"int first, {declaration}"},
    )
    assert refused_argument(None, call).facts.endswith(ending)
