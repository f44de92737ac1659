"""Finds and calls the method that `--entry` names, in a JVM that JPype has started."""

from collections.abc import Iterator
from typing import Any

from jpype import JClass, JException

from interop_prof.errors import ProfilerError

PARAMETERS: tuple[list[str], ...] = (["[Ljava.lang.String;"], [])
"""The parameter lists that can be called, the preferred first."""
CALLING_FRAMES = ("java.lang.reflect.", "java.lang.invoke.", "jdk.internal.", "java.lang.Class", "org.jpype.")


def call(entry: str, arguments: list[str]) -> int:
    """Returns the exit status."""
    method = find_method(entry)
    if arguments and not method.getParameterCount():
        raise ProfilerError(f"{entry} takes no arguments, but got {len(arguments)}. Give it a String[].")
    strings = JClass("java.lang.String")[:](arguments)
    values = JClass("java.lang.Object")[:]([strings] if method.getParameterCount() else [])
    make_accessible(method)
    try:
        result = method.invoke(None, values)
    except JException as error:
        is_wrapper = isinstance(error, JClass("java.lang.reflect.InvocationTargetException"))
        report_uncaught(error.getCause() if is_wrapper else error)
        return 1
    return int(result) if method.getReturnType().getName() == "int" else 0


def find_method(entry: str) -> Any:
    type_name, _, name = entry.rpartition(".")
    try:
        loader = JClass("java.lang.ClassLoader").getSystemClassLoader()
        methods = list(callable_methods(JClass("java.lang.Class").forName(type_name, False, loader)))
    except JException as error:
        raise ProfilerError(
            f"{type_name} cannot be loaded: {error.toString()}. Check the class path."
        ) from error
    if named := [method for method in methods if method.getName() == name]:
        return min(named, key=lambda method: PARAMETERS.index(parameters(method)))
    names = ", ".join(sorted({str(method.getName()) for method in methods}))
    cure = f"These can be called: {names}." if names else "Add one."
    raise ProfilerError(f"{type_name} has no static method {name}() or {name}(String[]). {cure}")


def callable_methods(type_: Any) -> Iterator[Any]:
    is_static = JClass("java.lang.reflect.Modifier").isStatic
    while type_ is not None:
        for method in type_.getDeclaredMethods():
            if (
                is_static(method.getModifiers())
                and not method.isSynthetic()
                and parameters(method) in PARAMETERS
            ):
                yield method
        type_ = type_.getSuperclass()


def parameters(method: Any) -> list[str]:
    return [str(type_.getName()) for type_ in method.getParameterTypes()]


def make_accessible(method: Any) -> None:
    """A module need not export the package of its entry point. This does what --add-opens does."""
    owner = method.getDeclaringClass()
    module, string = owner.getModule(), JClass("java.lang.String")
    if module.isNamed():
        opener = module.getClass().getDeclaredMethod("implAddOpensToAllUnnamed", string)
        opener.setAccessible(True)
        opener.invoke(module, owner.getPackageName())
    method.setAccessible(True)


def report_uncaught(error: Any) -> None:
    drop_calling_frames(error, [])
    thread = JClass("java.lang.Thread").currentThread()
    thread.getUncaughtExceptionHandler().uncaughtException(thread, error)


def drop_calling_frames(error: Any, seen: list[Any]) -> None:
    """Ends each stack trace at the method, as one ends at `main`."""
    if error is None or error in seen:
        return
    frames = list(error.getStackTrace())
    while frames and str(frames[-1].getClassName()).startswith(CALLING_FRAMES):
        frames.pop()
    error.setStackTrace(frames)
    for related in (error.getCause(), *error.getSuppressed()):
        drop_calling_frames(related, [*seen, error])
