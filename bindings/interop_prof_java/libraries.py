"""The packages that are not the user's code."""

import re

from interop_prof.runtimes import Libraries

LIBRARIES = Libraries(
    {
        "runtime": (
            *("java", "javax", "jdk", "sun", "com.sun"),
            *("org.w3c.dom", "org.xml.sax", "org.ietf.jgss", "org.jcp.xml", "org.graalvm"),
            *("kotlin", "kotlinx.coroutines", "scala", "clojure"),
            *("interopprof", "org.junit", "org.opentest4j", "org.openjdk.jmh", "joptsimple"),
            *("org.apache.maven.surefire", "org.gradle", "worker.org.gradle"),
        ),
        "JCuda": ("jcuda",),
        "JOCL": ("org.jocl",),
        "LWJGL": ("org.lwjgl",),
        "JavaCPP": ("org.bytedeco",),
        "ClojureCUDA": ("uncomplicate.clojurecuda",),
        "ClojureCL": ("uncomplicate.clojurecl",),
        "Uncomplicate": ("uncomplicate",),
        "Aparapi": ("com.aparapi", "com.amd.aparapi"),
        "TornadoVM": ("uk.ac.manchester.tornado", "uk.ac.manchester.beehivespirvtoolkit", "tornado.graal"),
        "DJL": ("ai.djl",),
        "ND4J": ("org.nd4j",),
        "DL4J": ("org.deeplearning4j", "org.datavec"),
        # What those frameworks call. The innermost frame that is not listed would be taken for the user's.
        "ONNX Runtime": ("ai.onnxruntime",),
        "TensorFlow": ("org.tensorflow",),
        "BCEL": ("org.apache.bcel",),
        "ASM": ("org.objectweb.asm",),
        "Apache Commons": ("org.apache.commons",),
        "Gson": ("com.google.gson",),
        "FlatBuffers": ("com.google.flatbuffers",),
        "SLF4J": ("org.slf4j",),
    }
)

LAUNCHERS = (
    "clojure.main.main",
    "com.sun.tools.javac.launcher.Main.main",
    "com.sun.tools.javac.launcher.SourceLauncher.main",
    "org.apache.maven.surefire.booter.ForkedBooter.main",
    "org.junit.platform.console.ConsoleLauncher.main",
    "org.openjdk.jmh.Main.main",
    "org.openjdk.jmh.runner.ForkedMain.main",
    "worker.org.gradle.process.internal.worker.GradleWorkerMain.main",
)

HOUSEKEEPING = r"^org\.jocl\.CL\W.*\brun$|^\(JVM has ended\)$"
"""JOCL waits for each non-blocking transfer on a thread of its own, and then lets go of the buffer.

That thread is a daemon, and so it may outlive the JVM.
"""
DISPATCHERS = (
    r"^(java\.util\.concurrent\.(ThreadPoolExecutor|ForkJoin)|java\.lang\.VirtualThread|jdk\.internal\.vm\.Continuation"
    r"|kotlinx?\.coroutines|scala\.concurrent|io\.netty|akka|org\.apache\.pekko|cats\.effect|zio\.)"
)
FINALISERS = (
    r"^(java\.lang\.ref\.(Finalizer|Reference\.ReferenceHandler)\.|jdk\.internal\.ref\.CleanerImpl\.run$)"
)

PROXY = re.compile(r"(.*\.)?\$Proxy\d+")
"""The JVM puts the dynamic proxy of an interface that is not public in that interface's package."""

_PACKAGE_AND_TYPE = re.compile(r"((?:[^A-Z.][^.]*\.)*)([^.]*)")
"""A stored name has dots between nested types too, so the first capital letter ends its package."""


def library_of(type_name: str) -> str | None:
    """None for the user's own code."""
    if PROXY.fullmatch(type_name):
        return "runtime"
    package, _, simple = type_name.rpartition(".")
    return LIBRARIES.owner(package, simple.partition("$")[0])


def library_of_method(method: str) -> str | None:
    """Of a name as reports show it: `ai.djl.Model.load.<lambda>`, or `clojure.core/map`."""
    namespace, is_clojure, _ = method.partition("/")
    found = _PACKAGE_AND_TYPE.match(f"{namespace}." if is_clojure else method.rpartition(".")[0])
    return LIBRARIES.owner(found[1].removesuffix("."), found[2]) if found else None
