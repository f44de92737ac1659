"""Undoes what Clojure's compiler does to names. Each function is a class, named after those around it.

In the namespace `image.frames`, these are shown after `image.frames/`:

    step.<lambda>       a `fn`, `#(...)`, `future` or `proxy` method in `step`, or a `try` or `loop` whose
                        value is used, since the compiler makes a function of it
    step.inner          a function in `step` that `fn`, `let` or `letfn` names
    step.<for>          the body of a `for`
    step.<reify>.run!   a method of a `reify`
    Blur.run!           a method of a `deftype` or `defrecord`
    <top-level>         a form at the top of a file, or one given to `eval`
    <lambda>            a `defmethod`, `deftest` or `extend-protocol` method, whose class does not name it
"""

import re

from interop_prof.runtimes import RawFrame
from interop_prof_java.names import BRIDGE, Method

TOP_LEVEL = "<top-level>"
DEF = "Lclojure/lang/Compiler$DefExpr;"
"""Interprets the value of a top-level `def`, which therefore has no frame of its own."""

_CALLS = ("invoke", "invokeStatic", "invokePrim", "doInvoke")
"""The methods that hold a function's body, or lead to it."""

_SIGNS = {
    **{"COLON": ":", "PLUS": "+", "GT": ">", "LT": "<", "EQ": "=", "TILDE": "~", "BANG": "!", "CIRCA": "@"},
    **{"SHARP": "#", "SINGLEQUOTE": "'", "DOUBLEQUOTE": '"', "PERCENT": "%", "CARET": "^", "AMPERSAND": "&"},
    **{"STAR": "*", "BAR": "|", "LBRACE": "{", "RBRACE": "}", "LBRACK": "[", "RBRACK": "]", "SLASH": "/"},
    **{"BSLASH": "\\", "QMARK": "?", "DOT": "."},
}
"""`CHAR_MAP` of clojure.lang.Compiler, and the dot of a function's name. Any other underscore was a dash."""
_MUNGED = re.compile(rf"_(?:({'|'.join(_SIGNS)})_)?")

_LOADER = re.compile(r"[^$]+__init")
"""Runs the top-level forms of a namespace that was compiled ahead of time. It names no file."""
_PROXY = re.compile(r".+\.proxy\$.+\$[0-9a-f]+")
_DISPATCHER = re.compile(r".+\$(G__\d+|invoke__\w+)__\d+")
"""Calls a protocol's method, or a method that was passed as a value. Its line is not that of the call."""

_FUNCTIONS = (
    (r"\$eval\d+(?=\$)", ""),  # Compiling ahead of time leaves this class out, and names should not differ.
    (r"\$eval\d+$", f"${TOP_LEVEL}"),
    (r"\$iter__\d+__\d+(\$fn__\d+){0,2}", "$<for>"),
    (r"\$fn__\d+(?=\$|$)", "$<lambda>"),
    (r"\$reify__\d+(?=\$|$)", "$<reify>"),
    (r"(__\d+(__auto__)?)+(?=\$|$)", ""),
)
"""Patterns and their replacements, applied in order. The numbers in them change from run to run."""


def is_clojure(method: Method) -> bool:
    if not method.file:
        return bool(_LOADER.fullmatch(method.type) or _PROXY.fullmatch(method.type))
    if method.file.endswith((".clj", ".cljc")) or method.file == "NO_SOURCE_FILE":
        return True
    is_script = "." not in method.file and method.file != "SourceFile"  # Obfuscators write that one.
    return is_script and "$" in method.type and method.name in _CALLS


def written_name(method: Method) -> str:
    """`image.frames/run-frame!`, or nothing for a method that the compiler added to pass a call on."""
    if method.modifiers & BRIDGE or _PROXY.fullmatch(method.type) or _DISPATCHER.fullmatch(method.type):
        return ""
    if _LOADER.fullmatch(method.type):
        return f"{_demunged(method.type.removesuffix('__init'))}/{TOP_LEVEL}"
    name = method.type
    for pattern, replacement in _FUNCTIONS:
        name = re.sub(pattern, replacement, name)
    namespace, *functions = name.split("$")
    parts = [_demunged(function) for function in functions]
    if not functions or functions[-1] == "<reify>" or method.name not in _CALLS:
        parts.append("<static>" if method.name == "<clinit>" else _demunged(method.name))
    package, _, last = namespace.rpartition(".")
    if package and (not functions or last[:1].isupper()):  # Of a deftype or defrecord, which is not munged.
        namespace, parts = package, [last, *parts]
    return f"{_demunged(namespace)}/{'.'.join(parts)}"


def passes_on(outer: RawFrame, inner: RawFrame) -> bool:
    """A function's body is in `invokeStatic`. A closure has none, and what leads to its body has no line."""
    leads_to_body = inner.method == "invokeStatic" or (inner.method == "invokePrim" and not outer.line)
    return (
        leads_to_body and outer.method in _CALLS and is_clojure(Method(outer.type, outer.method, outer.file))
    )


def _demunged(name: str) -> str:
    return _MUNGED.sub(lambda found: _SIGNS.get(found[1], "-"), name)
