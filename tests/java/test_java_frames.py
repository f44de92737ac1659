"""The raw names are those of javac, kotlinc 2.1, and scalac 2.13 and 3.3."""

import pytest

from interop_prof.runtimes import Frame, RawFrame
from interop_prof_java.frames import read_frame
from interop_prof_java.libraries import library_of, library_of_method

PUBLIC, PRIVATE, BRIDGE = 0x1, 0x2, 0x41

JAVA = [
    ("Main", "step", "Main.step"),
    ("Main$Inner", "<init>", "Main.Inner.<init>"),
    ("Main", "<clinit>", "Main.<static>"),
    ("Main$1", "run", "Main.<anonymous>.run"),
    ("Main$1Local", "run", "Main.Local.run"),
    ("Main", "lambda$step$0", "Main.step.<lambda>"),
    ("Main", "lambda$step$7a1c2f$1", "Main.step.<lambda>"),
    ("Main", "lambda$new$1", "Main.<init>.<lambda>"),
    ("Main", "lambda$static$2", "Main.<static>.<lambda>"),
    ("Plugin.0x00007f715409ad80", "run", "Plugin.run"),
    ("Main$$Lambda$12.0x00007f715409ad80", "run", None),
    ("Main$$Lambda.0x000000008e040a10", "run", None),
    ("Main", "access$000", None),
]
KOTLIN = [
    ("MainKt", "work", "work"),
    ("MainKt", "defaults$default", "defaults"),
    ("MainKt", "main$lambda$2$lambda$1", "main.<lambda>.<lambda>"),
    ("MainKt", "sized-ChNmrgE", "sized"),
    ("MainKt$main$7", "invokeSuspend", "main.<lambda>"),
    ("MainKt$main$9", "iterator", "main.<anonymous>.iterator"),
    ("MainKt$main$$inlined$sortedBy$1", "compare", "main.sortedBy.<anonymous>.compare"),
    ("Base", "load$suspendImpl", "Base.load"),
    ("Size", "go-impl", "Size.go"),
    ("Stage$DefaultImpls", "run", "Stage.run"),
    ("Step$Companion", "create", "Step.create"),
    ("Step", "hidden$main", "Step.hidden"),
    ("Step", "access$secret", None),
]
SCALA = [
    ("Main$", "main", "Main.main"),
    ("Main$Inner$", "step", "Main.Inner.step"),
    ("Main$", "$anonfun$main$1", "Main.main.<lambda>"),
    ("Main$", "main$$anonfun$1$$anonfun$1", "Main.main.<lambda>.<lambda>"),
    ("Main$$anonfun$main$3", "applyOrElse", "Main.main.<lambda>"),
    ("Main$$anon$1", "run", "Main.<anonymous>.run"),
    ("Main$", "local$1", "Main.local"),
    ("package$", "flush", "flush"),
    ("Box$mcI$sp", "put$mcI$sp", "Box.put"),
    ("Meters$", "go$extension", "Meters.go"),
    ("Stage", "$init$", "Stage.<init>"),
    ("Vec", "$plus$eq", "Vec.+="),
    ("Vec", "com$acme$Vec$$secret", "Vec.secret"),
    ("Vec", "data$lzycompute", "Vec.data"),
    ("Vec", "data$lzyINIT1", "Vec.data"),
    ("Vec", "fill$default$1", "Vec.fill"),
    ("Main$", "$anonfun$main$1$adapted", None),
    ("Main$$$Lambda$13.0x00007f71540b3ff0", "apply$mcII$sp", None),
    ("Stage", "run$", None),
]
NAMES = [
    (f"Main.{ending}", *row)
    for ending, rows in {"java": JAVA, "kt": KOTLIN, "scala": SCALA}.items()
    for row in rows
]

MAIN_MAP = """SMAP
Main.kt
Kotlin
*S Kotlin
*F
+ 1 Main.kt
com/acme/MainKt
+ 2 fake.kt
kotlin/jvm/internal/FakeKt
+ 3 Timing.kt
com/acme/TimingKt
+ 4 _Collections.kt
kotlin/collections/CollectionsKt___CollectionsKt
*L
1#1,38:1
1#2:39
4#3,3:40
1056#4:56
*S KotlinDebug
*F
+ 1 Main.kt
com/acme/MainKt
*L
31#1:40,3
34#1:56
*E
"""
COMPARATOR_MAP = """SMAP
Comparisons.kt
Kotlin
*S Kotlin
*F
+ 1 Comparisons.kt
kotlin/comparisons/ComparisonsKt__ComparisonsKt$compareBy$2
+ 2 Main.kt
com/acme/MainKt
*L
1#1,102:1
34#2:103
*E
"""


def read(type_name, method, file, line=7, modifiers=PUBLIC, source_map=""):
    return read_frame(RawFrame(f"Lcom/acme/{type_name};", method, file, line, f"{modifiers}\n{source_map}"))


@pytest.mark.parametrize(("file", "type_name", "method", "written"), NAMES)
def test_names(file, type_name, method, written):
    assert read(type_name, method, file) == ([Frame(f"com.acme.{written}", file, 7)] if written else [])


def test_modifiers_tell_bridges_and_local_functions():
    assert read("Main", "accept", "Main.java", modifiers=BRIDGE) == []
    assert read("MainKt", "main$local", "Main.kt", modifiers=PRIVATE)[0].method == "com.acme.main.local"


@pytest.mark.parametrize(("file", "line"), [("", 0), ("Main.java", 0), ("", 7)])
def test_the_method_alone_without_both_file_and_line(file, line):
    assert read("Main", "step", file, line) == [Frame("com.acme.Main.step")]


@pytest.mark.parametrize(
    ("line", "inlined", "own_line"),
    [
        (31, [], 31),
        (41, [Frame("com.acme.<inline>", "Timing.kt", 5)], 31),
        (56, [Frame("kotlin.collections.<inline>", "_Collections.kt", 1056, "runtime")], 34),
    ],
)
def test_an_inline_function_is_a_frame_of_its_own(line, inlined, own_line):
    frames = read("MainKt", "main", "Main.kt", line, source_map=MAIN_MAP)
    assert frames == [*inlined, Frame("com.acme.main", "Main.kt", own_line)]


def test_a_line_that_kotlin_made_up_is_left_out():
    assert read("MainKt", "main", "Main.kt", 39, source_map=MAIN_MAP) == [Frame("com.acme.main")]


@pytest.mark.parametrize(
    ("line", "place"), [(103, ("Main.kt", 34, None)), (102, ("Comparisons.kt", 102, "runtime"))]
)
def test_a_lambda_inlined_into_a_library_object(line, place):
    [frame] = read(
        "MainKt$main$$inlined$sortedBy$1", "compare", "Comparisons.kt", line, PUBLIC, COMPARATOR_MAP
    )
    assert (frame.file, frame.line, frame.library) == place


@pytest.mark.parametrize(
    ("type_name", "library"),
    [
        ("java.lang.Thread", "runtime"),
        ("kotlinx.coroutines.DispatchedTask", "runtime"),
        ("scala.collection.immutable.List", "runtime"),
        ("jcuda.driver.JCudaDriver", "JCuda"),
        ("jcuda.jcublas.JCublas2", "JCuda"),
        ("org.jocl.CL", "JOCL"),
        ("org.lwjgl.cuda.CU", "LWJGL"),
        ("org.bytedeco.cuda.global.cudart", "JavaCPP"),
        ("com.aparapi.Kernel", "Aparapi"),
        ("com.aparapi.examples.add.Main", None),
        ("com.acme.$Proxy3", "runtime"),
        ("$Proxy0", "runtime"),
        ("com.acme.Main$Proxy3", None),
        ("jcuda.driver.samples.JCudaVectorAdd", None),
        ("org.jocl.samples.JOCLSample", None),
        ("org.lwjgl.demo.opencl.Mandelbrot", None),
        ("org.apache.bcel.classfile.ClassParser", "BCEL"),
        ("com.aparapi.runtime.BufferTransferTest$1", None),
        ("uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue", "TornadoVM"),
        ("uk.ac.manchester.tornado.examples.compute.NBody", None),
        ("uk.ac.manchester.tornado.unittests.images.Resize", None),
        ("uk.ac.manchester.tornado.benchmarks.BenchmarkDriver", None),
        ("ai.djl.pytorch.jni.PyTorchLibrary", "DJL"),
        ("ai.djl.training.dataset.Sampler$SubSampler", "DJL"),
        ("ai.djl.examples.training.TrainMnist", None),
        ("org.nd4j.linalg.factory.Nd4j", "ND4J"),
        ("org.deeplearning4j.nn.multilayer.MultiLayerNetwork", "DL4J"),
        ("org.deeplearning4j.examples.sample.LeNetMNIST", None),
        ("clojure.lang.Reflector", "runtime"),
        ("kotlin.test.AssertionsKt", "runtime"),
        ("javanese.Main", None),
        ("Main", None),
    ],
)
def test_libraries(type_name, library):
    assert library_of(type_name) == library
    if "$Proxy" not in type_name:  # Every release has folded those as it stored them.
        stored = type_name.replace("$", ".")
        assert library_of_method(f"{stored}.run") == library


@pytest.mark.parametrize(
    "method", ["ai.djl.Model.test", "ai.djl.Model.sample.<lambda>", "ai.djl.Model.Demo.run"]
)
def test_only_a_package_marks_a_stored_name_as_a_sample(method):
    assert library_of_method(method) == "DJL"
