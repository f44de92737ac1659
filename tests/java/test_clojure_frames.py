"""The raw names are those of Clojure 1.12."""

import pytest

from interop_prof.runtimes import Frame, RawFrame
from interop_prof_java.clojure import passes_on
from interop_prof_java.frames import read_frame, stand_in


def raw(type_name, method, file="core.clj", line=7):
    return RawFrame(f"L{type_name.replace('.', '/')};", method, file, line, "1")


@pytest.mark.parametrize(
    ("type_name", "method", "written"),
    [
        ("core$run_frame_BANG_", "invokeStatic", "run-frame!"),
        ("core$_main", "doInvoke", "-main"),
        ("core$__GT_gray_QMARK_$fn__152", "invoke", "->gray?.<lambda>"),
        ("core$step$add_PLUS___159", "invokePrim", "step.add+"),
        ("core$step$iter__238__242$fn__243$fn__244", "invoke", "step.<for>"),
        ("core$eval277", "invokeStatic", "<top-level>"),
        ("core$eval_model", "invokeStatic", "eval-model"),
        ("core$eval226$fn__227", "invoke", "<lambda>"),
        ("core$fn__227", "invokeStatic", "<lambda>"),
        ("core$eval230$draw_circle__231", "invoke", "draw-circle"),
        ("core$eval1$loading__6812__auto____2", "invoke", "loading"),
        ("core.Box-Blur", "run_BANG_", "Box-Blur.run!"),
        ("core.Blur", "invoke", "Blur.invoke"),
        ("core.Blur$fn__191", "invoke", "Blur.<lambda>"),
        ("core$step$reify__219", "run_BANG_", "step.<reify>.run!"),
        ("core$eval173$fn__174$G__164__179", "invoke", None),
        ("core$step$invoke__Gpu__DOT_spin__275", "invoke", None),
    ],
)
def test_names(type_name, method, written):
    expected = [Frame(f"my-app.core/{written}", "core.clj", 7)] if written else []
    assert read_frame(raw(f"my_app.{type_name}", method)) == expected


@pytest.mark.parametrize("file", ["core.cljc", "NO_SOURCE_FILE", "script"])
def test_other_sources(file):
    assert read_frame(raw("user$go_BANG_", "invokeStatic", file)) == [Frame("user/go!", file, 7)]


def test_a_top_level_def_has_only_the_interpreters_frame():
    interpreter = raw("clojure.lang.Compiler$DefExpr", "eval", "Compiler.java")
    assert stand_in(interpreter) == Frame("<top-level def>", approximate=True)


def test_classes_that_name_no_file():
    assert read_frame(raw("my_app.core__init", "load", "")) == [Frame("my-app.core/<top-level>")]
    assert read_frame(raw("my_app.core.proxy$java.lang.Thread$ff19274a", "run", "", 0)) == []


@pytest.mark.parametrize(
    ("type_name", "library"),
    [
        ("clojure.core$map$fn__5954", "runtime"),
        ("clojure.test$test_var", "runtime"),
        ("clojure.examples.hello$greet", None),
        ("uncomplicate.clojurecuda.core$launch_BANG_", "ClojureCUDA"),
        ("uncomplicate.clojurecl.core$enq_kernel_BANG_", "ClojureCL"),
        ("uncomplicate.commons.core$release", "Uncomplicate"),
        ("uncomplicate.clojurecl.core_test$eval12", None),
        ("uncomplicate.clojurecl.examples.openclinaction.ch04$eval12", None),
    ],
)
def test_libraries(type_name, library):
    assert [frame.library for frame in read_frame(raw(type_name, "invoke"))] == [library]


@pytest.mark.parametrize(
    ("outer", "line", "inner", "file", "passes"),
    [
        ("doInvoke", 7, "invokeStatic", "core.clj", True),
        ("invoke", 0, "invokePrim", "core.clj", True),
        ("invoke", 7, "invokePrim", "core.clj", False),  # One arity of a closure calls another.
        ("invokeStatic", 7, "invoke", "core.clj", False),
        ("invoke", 7, "invokeStatic", "Calls.java", False),
    ],
)
def test_which_methods_only_lead_to_the_body(outer, line, inner, file, passes):
    assert passes_on(raw("app$f", outer, file, line), raw("app$f", inner, file)) == passes
