"""The namespaces and assemblies that are not the user's code."""

from interop_prof.runtimes import Libraries

LIBRARIES = Libraries(
    {
        "runtime": (
            *("System", "Microsoft", "FSharp.Core", "Python.Runtime", "InteropProf.Agent", "mscorlib"),
            *("Xunit", "NUnit"),
        ),
        "managedCuda": ("ManagedCuda",),
        "ILGPU": ("ILGPU", "ILGPURuntime"),
        "Silk.NET": ("Silk.NET",),
        "OpenTK": ("OpenTK",),
        "Cloo": ("Cloo",),
        "TorchSharp": ("TorchSharp", "TorchVision", "TorchAudio"),
    }
)


def library_of(name: str) -> str | None:
    """Of a type, such as `System.Threading.Tasks.Task+<>c`, or a module, such as `mscorlib.dll`."""
    namespace, _, simple = name.partition("+")[0].rpartition(".")
    return LIBRARIES.owner(namespace, simple)


def library_of_method(method: str) -> str | None:
    """A stored name does not show where its namespace ends, so any part of it may be a test's type."""
    parts = method.split(".")[:-1]
    owners = [LIBRARIES.owner(".".join(parts[:-1]), part) for part in parts]
    return owners[0] if owners and all(owners) else None
