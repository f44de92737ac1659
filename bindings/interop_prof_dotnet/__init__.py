"""Hosts the CLR, for `interop-prof dotnet`."""


def __getattr__(name: str) -> object:
    # The host process imports this package too, and must not pay for what only the supervisor uses.
    if name != "RUNTIME":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .runtime import RUNTIME

    return RUNTIME
