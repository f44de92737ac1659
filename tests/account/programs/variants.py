"""variants.py: launches one name from two modules, and from one of them in two shapes."""

import ctypes
import sys
from pathlib import Path

driver, ptx = ctypes.CDLL("libcuda.so.1"), Path(sys.argv[1]).read_bytes()
handle = ctypes.c_void_p
driver.cuInit(0)
driver.cuCtxCreate_v2(ctypes.byref(handle()), 0, 0)
for source, grids in [(ptx, [1, 1, 2]), (ptx + b"\n// another\n", [1] * 4), (ptx, [1])]:
    module, function, length = handle(), handle(), ctypes.c_int64(1000)
    assert driver.cuModuleLoadData(ctypes.byref(module), source) == 0
    assert driver.cuModuleGetFunction(ctypes.byref(function), module, b"spin") == 0
    for grid in grids:
        arguments = (handle * 1)(ctypes.addressof(length))
        assert driver.cuLaunchKernel(function, grid, 1, 1, 32, 1, 1, 0, None, arguments, None) == 0
