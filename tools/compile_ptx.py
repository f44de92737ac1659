"""Compiles CUDA C++ to PTX with NVRTC, which needs no GPU or toolkit: compile_ptx.py SOURCE OUTPUT."""

import ctypes
import sys
from importlib.metadata import distribution
from pathlib import Path


def compile_ptx(source: Path) -> bytes:
    wheel = distribution("nvidia-cuda-nvrtc-cu12")
    nvrtc = ctypes.CDLL(str(wheel.locate_file("nvidia/cuda_nvrtc/lib/libnvrtc.so.12")))
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), source.name.encode(), 0, None, None)

    def output(kind: str) -> bytes:
        size = ctypes.c_size_t()
        nvrtc[f"nvrtcGet{kind}Size"](program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        nvrtc[f"nvrtcGet{kind}"](program, text)
        return text.value

    if nvrtc.nvrtcCompileProgram(program, 0, None) != 0:
        sys.exit(output("ProgramLog").decode())
    return output("PTX")


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(compile_ptx(Path(sys.argv[1])))
