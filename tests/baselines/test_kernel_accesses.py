import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interop_prof.runfile.kernel_accesses import opencl_c, ptx

ENTRY = """.visible .entry k(.param .u64 a, .param .u64 .ptr .global .align 4 b) .maxntid 64, 1, 1
{
    .reg .b64 %rd<9>;
    ld.param.u64 %a, [a];  // st.u32 [%a], 0;
    .loc 1 2 3, function_name $L__info_string0, inlined_at 1 9 5
    ld.param.u64 %b, [b];
    BODY
    ret;
}
"""
PTX = {
    "setp.eq.u64 %p, %a, %b;": "none none",
    "ld.global.nc.f32 %f, [%b+4]; @!%p st.global.f32 [%a+-4], %f;": "writes reads",
    "atom.global.add.u32 %r, [%a], 1; red.add.u32 [%b], %r;": "writes writes",
    "ld.u64 %c, [%a]; st.u32 [%c], 0;": "reads none",
    "st.u64 [%a], %b;": "writes may-write",
    "st.shared.u64 [%r], %b;": "none may-write",
    "{ .param .b64 p0; st.param.b64 [p0], %a; call f, (p0); } call (%c), g, (%b);": "may-write may-write",
    "mov.u64 %c, a; ld.param.u64 %d, [%c]; st.u32 [%d], 0;": "may-write none",
    "selp.b64 %c, %a, %b, %p; st.u32 [%c], 0;": "may-write may-write",
    "mov.b64 %c, %a; @%p mov.b64 %c, %b; st.u32 [%c], 0;": "may-write may-write",
    "mov.b64 %c, %a; @%p bra L; mov.b64 %c, %b; L: st.u32 [%c], 0;": "may-write may-write",
    "mov.b64 %c, %a; L: st.u32 [%c], 0; mov.b64 %c, %b; @%p bra L;": "may-write may-write",
    "mov.b64 %c, %a; ld.u32 %r, [%c]; mov.b64 %c, %b; st.u32 [%c], %r;": "reads writes",
    "L: st.u32 [%a], 0; add.s64 %a, %a, 4; setp.lt.u64 %p, %a, %b; @%p bra L;": "writes none",
    "ld.u64 %c, [%b]; selp.b64 %d, %a, %c, %p; st.u32 [%d], 0;": "may-write reads",
    "shl.b64 %c, %b, 2; add.s64 %d, %c, %a; st.u32 [%d], 0;": "writes may-write",
    "mad.lo.u64 %c, %b, 1, %a; st.u8 [%c], 0;": "writes may-write",
    "cvta.to.global.u64 %c, %a; add.s64 %d, %b, %c; st.global.u8 [%d], 0;": "writes may-write",
    "add.s64 %c, %a, %b; st.u8 [%c], 0;": "may-write may-write",
    "cvta.to.global.u64 %c,%a; sub.s64 %d,%b,%c; add.s64 %e,%c,%d; st.u8 [%e],0;": "may-write may-write",
    "mov.b64 {%l, %h}, %a; mov.b64 %c, {%l, %h}; st.u32 [%c], 0;": "may-write none",
    "{ .reg .b64 %a; mov.b64 %a, 0; } st.u32 [%a], 0;": "may-write none",
    "cp.async.ca.shared.global [%r], [%a], 16;": "reads none",
    "cp.async.bulk.global.shared::cta.bulk_group [%a], [%r], 16;": "writes none",
    "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%a, {%r}], [%s];": "may-write none",
    "wmma.load.a.sync.aligned.row.m16n16k16.f16 {%r, %s}, [%a], 16;": "reads none",
    "wmma.store.d.sync.aligned.row.m16n16k16.global.f32 [%a], {%r, %s};": "writes none",
    "invented.b32 [%a];": "may-write none",
}
BODIES = {
    "x = p[i] * *p + (p[1]).x + vload4(0, p + 4).y + (i & p[2]);": "reads",
    "if (p[i]) ++x; q[p[i]] = sqrt(p[0]); s.p = 0; /* p[0] = 1; */": "reads",
    "for (;;) p[q[i]] = 1;": "writes",
    "if (i) *p += 1;": "writes",
    "(p[i]).x++;": "writes",
    "--p[i];": "writes",
    "p->x <<= 1;": "writes",
    "vstore4(v, 0, p + i);": "writes",
    "atomic_add(&p[i], 1);": "writes",
    "atomic_add(q, p[i]); vstore4(p[0], p[1], q);": "reads",
    "f(p);": "may-write",
    "q = &(p[i]);": "may-write",
    "this->p = p;": "may-write",
    "p = q; p[0] = 1;": "may-write",
    "{ global float* p = q; }": "may-write",
    "{ float p[2]; p[0] = 1; }": "may-write",
    "\n#if A\np[0] = 1;\n#endif\n": "may-write",
    "\n#if A\nif (x) {\n#else\nif (y) {\n#endif\n} p[0] = 1;": "may-write",
}


def answers(language, source):
    return " ".join(access for _, _, _, access in language.accesses(source))


@pytest.mark.parametrize(("body", "expected"), PTX.items())
def test_ptx_follows_arguments_to_addresses(body, expected):
    assert answers(ptx, ENTRY.replace("BODY", body)) == expected


def test_ptx_structs_have_a_row_for_each_eight_bytes():
    source = """.func f(.param .b64 p) { ret; }
    .entry _Z1k(.param .u32 n, .param .align 16 .b8 s[36]) {
        ld.param.v2.u64 {%a, %b}, [s+16]; ld.u32 %r, [%a]; st.u32 [%b], %r;
        ld.param.v2.u32 {%l, %h}, [s+8]; mov.b64 %c, {%l, %h}; st.u32 [%c], 0;
    }"""
    expected = {0: "none", 8: "may-write", 16: "reads", 24: "writes"}
    assert list(ptx.accesses(source)) == [("_Z1k", 1, at, access) for at, access in expected.items()]


def test_ptx_that_is_cut_off_has_no_rows():
    assert answers(ptx, ENTRY.partition("BODY")[0]) == ""


def test_opencl_signatures():
    source = """__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(int n, // a, b\r
        __global const float* a, global float con\\\r\nst* restrict b, __constant int* c, local int* d,
        global float* const e, image2d_t f, __write_only image2d_t g, read_write image2d_t h,
        global const int i[], global const int* j) { use(a, b, c, e, i, (global int*)j); }"""
    rows = {index: access for _, index, _, access in opencl_c.accesses(source)}
    doubtful = dict.fromkeys((5, 8, 10), "may-write")
    assert rows == dict.fromkeys((1, 2, 3, 6, 9), "reads") | {7: "writes"} | doubtful


@pytest.mark.parametrize(("body", "expected"), BODIES.items())
def test_opencl_bodies(body, expected):
    assert answers(opencl_c, f"kernel void k(global float4* p) {{ {body} }}") == expected


@pytest.mark.parametrize(
    ("prelude", "body", "expected"),
    [
        ("#define AT(p, i) (p * 8 + i)\n#define SET(x) x = 1", "x = p[AT(1, 2)];", "reads"),
        ("#define OUT p[0]", "OUT = 1;", "may-write"),
        ("#define FIRST(a, b) a", "FIRST(p[0], 0) = 1;", "may-write"),
        ("#define BUMP ++\n#define NEXT BUMP", "NEXT (p[0]);", "may-write"),
        ("#define JOIN(a, b) a##b", "JOIN(,) x;", "may-write"),
        ('#include "macros.h"', "SET(p[0]);", "may-write"),
        ("typedef struct { int x; } T;", "f(p[0].x);", "reads"),
        ("typedef struct { int x[2]; } T;", "f(p[0].x);", "may-write"),
    ],
)
def test_opencl_macros_and_types_can_hide_a_write(prelude, body, expected):
    assert answers(opencl_c, f"{prelude}\nkernel void k(global T* p) {{ {body} }}") == expected


@pytest.mark.parametrize(
    "first", ["\n#if A\nint n,\n#endif\n", "TWO n,", "ARGUMENTS,", "int n MORE,", "F(n),"]
)
def test_opencl_arguments_that_cannot_be_counted_have_no_rows(first):
    assert answers(opencl_c, f"#define TWO int m, int\nkernel void k({first} constant int* p) {{}}") == ""


def test_opencl_names_may_have_dollar_signs():
    source = "kernel void run(global const int *val$a, global int *val$b) { this->val$b = val$b; }"
    assert answers(opencl_c, source) == "reads may-write"


def test_a_kernel_defined_twice_gets_the_cautious_answer():
    kernel = "kernel void k(global int* a, global int* b)"
    source = f"{kernel};\n#if A\n{kernel} {{ a[0] = *b; }}\n#else\n{kernel} {{ x = *a + *b; }}\n#endif"
    assert answers(opencl_c, source) == "may-write reads"


@pytest.mark.parametrize("piece", ["/* ", '"', "(", "{", " ", "a", ".entry k(", "struct ", "(p[0]", "L: "])
def test_repetition_does_not_take_quadratic_time(piece):
    text, start = piece * 30_000, time.process_time()
    assert answers(ptx, ENTRY.replace("BODY", text)) in ("", "none none")
    assert "writes" not in answers(opencl_c, f"kernel void k(global int* p) {{ {text} }}")
    assert time.process_time() - start < 3


PIECES = sorted({word for text in (ENTRY, *PTX, *BODIES) for word in text.split()} | set("()[]{}*&,;#\n"))


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map(" ".join))
def test_no_text_raises(text):
    kernels = (f"kernel void k({text}) {{}}", f"kernel void k(global int* p, const int* q) {{ {text} }}")
    for source in (text, ENTRY.replace("BODY", text), f".entry k({text}) {{}}", *kernels):
        for language in (ptx, opencl_c):
            assert set(answers(language, source).split()) <= {"none", "reads", "writes", "may-write"}
