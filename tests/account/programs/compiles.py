"""compiles.py FOLDER: reaches two NVRTCs in each of the ways that bindings do."""

import ctypes
import sys

print("visible:", hasattr(ctypes.CDLL(None), "nvrtcCompileProgram"))
for major in (12, 13):
    library = ctypes.CDLL(f"{sys.argv[1]}/liblinks{major}.so")
    print("linked:", library.compile(b"one source"), library.sees_nvrtc())
for major in (12, 13):
    nvrtc, program = ctypes.CDLL(f"{sys.argv[1]}/libnvrtc.so.{major}"), ctypes.POINTER(ctypes.c_int)()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"one source", b"", 0, None, None)
    options = (ctypes.c_char_p * 1)(b"-G")
    print("looked up:", nvrtc.nvrtcCompileProgram(program, major - 12, options), program[0])
nvrtc.nvrtcAddNameExpression(program, b"kernel<2>")
print("named:", nvrtc.nvrtcCompileProgram(program, 0, None))
