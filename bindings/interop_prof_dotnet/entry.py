"""`--entry TYPE.METHOD`: calls one static method in place of Main. pythonnet must have joined the runtime.

The call is compiled to a delegate and runs on a thread of the runtime's own. No Python frame is under it,
so an exception that escapes is unhandled in earnest: the event, the message and the abort are .NET's.
"""

from typing import Any

import System
from System.Linq.Expressions import Expression
from System.Reflection import Assembly, BindingFlags
from System.Runtime.Loader import AssemblyLoadContext
from System.Threading import Thread, ThreadStart

from interop_prof.errors import ProfilerError

STATIC = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic
ENVIRONMENT = System.Type.GetType("System.Environment")
MOST_LISTED = 8


def call(path: str, entry: str, arguments: list[str]) -> int:
    """Ends the process through Environment.Exit, which raises ProcessExit."""
    assembly, method = _load(path, entry)
    _stand_in_for_main(assembly, [path, *arguments])
    values = [Expression.Constant(System.Array[str](arguments)) for _ in method.GetParameters()]
    body = _then_exit(_awaited(Expression.Call(method, values)))
    thread = Thread(Expression.Lambda[ThreadStart](body, []).Compile())
    thread.Start()
    thread.Join()
    return int(System.Environment.ExitCode)


def _stand_in_for_main(assembly: Any, command_line: list[str]) -> None:
    """The runtime sets these two only when it calls Main. Neither way to set them is in every version."""
    if hasattr(Assembly, "SetEntryAssembly"):
        Assembly.SetEntryAssembly(assembly)
    if (field := ENVIRONMENT.GetField("s_commandLineArgs", STATIC)) is not None:
        field.SetValue(None, System.Array[str](command_line))


def _load(path: str, entry: str) -> tuple[Any, Any]:
    type_name, _, method_name = entry.rpartition(".")
    try:
        assembly = AssemblyLoadContext.Default.LoadFromAssemblyPath(path)
        return assembly, _find_method(_find_type(assembly, type_name), method_name)
    except System.Exception as error:
        cause = " ".join(error.Message.split())
        raise ProfilerError(f"Cannot load {entry}: {cause} Publish it with its dependencies.") from None


def _find_type(assembly: Any, name: str) -> Any:
    """Takes a nested type as C# spells it, too, and a name without its namespace if only one type has it."""
    if (exact := assembly.GetType(name)) is not None:
        return exact
    types = {type_.FullName.replace("+", "."): type_ for type_ in assembly.GetTypes()}
    matches = [name] if name in types else [full for full in types if full.endswith(f".{name}")]
    if len(matches) == 1:
        return types[matches[0]]
    problem = "more than one type" if matches else "no type"
    choices = _listed(matches or list(types))
    raise ProfilerError(f"{assembly.ManifestModule.Name} has {problem} {name}. Name one of: {choices}.")


def _find_method(type_: Any, name: str) -> Any:
    methods = [method for method in type_.GetMethods(STATIC) if _is_callable(method)]
    if named := [method for method in methods if method.Name == name]:
        return max(named, key=lambda method: len(method.GetParameters()))
    choices = _listed([method.Name for method in methods])
    cure = f"Name one of: {choices}." if choices else "Add one."
    raise ProfilerError(f"{type_.FullName} has no static method {name}() or {name}(string[]). {cure}")


def _is_callable(method: Any) -> bool:
    parameters = [parameter.ParameterType.FullName for parameter in method.GetParameters()]
    return parameters in ([], ["System.String[]"]) and not method.ContainsGenericParameters


def _listed(names: list[str]) -> str:
    written = sorted({name for name in names if "<" not in name})  # The rest are the compiler's.
    return ", ".join(written[:MOST_LISTED] + ["..."] * (len(written) > MOST_LISTED))


def _awaited(result: Any) -> Any:
    if (get_awaiter := result.Type.GetMethod("GetAwaiter")) is None:
        return result
    # A ValueTask, unlike a Task, need not block until it has a result.
    if (as_task := result.Type.GetMethod("AsTask")) is not None:
        return _awaited(Expression.Call(result, as_task))
    awaiter = Expression.Call(result, get_awaiter)
    return Expression.Call(awaiter, awaiter.Type.GetMethod("GetResult"))


def _then_exit(result: Any) -> Any:
    if result.Type.FullName != "System.Int32":
        result = Expression.Block(result, Expression.Property(None, ENVIRONMENT.GetProperty("ExitCode")))
    return Expression.Call(ENVIRONMENT.GetMethod("Exit"), [result])
