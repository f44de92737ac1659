"""Hosts the JVM. `RUNTIME` is what the harness loads."""


def __getattr__(name: str) -> object:
    # The host process imports this package too, and should not pay for what only the supervisor needs.
    if name == "RUNTIME":
        from interop_prof_java.runtime import RUNTIME

        return RUNTIME
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
