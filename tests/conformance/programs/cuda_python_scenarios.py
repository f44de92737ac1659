"""The reference for the CUDA scenarios: cuda_python_scenarios.py KERNELS.ptx SCENARIO"""

import ctypes
import sys
from ctypes import c_double, c_int, c_int8, c_longlong, c_short, c_uint64
from pathlib import Path

import numpy as np
from cuda.bindings import driver

COUNT, BLOCK = 1024, 256
A = np.arange(COUNT, dtype=np.float32)
B = 2 * A + 1
ONE = 0x3F800000
"""The bits of 1.0f."""


class DriverError(Exception):
    pass


class Range(ctypes.Structure):
    _fields_ = (("count", c_int), ("values", c_uint64), ("first", c_longlong))


def checked(result):
    status, *values = result
    if status != driver.CUresult.CUDA_SUCCESS:
        raise DriverError(status)
    return values[0] if len(values) == 1 else values


def kernel(name):
    module = checked(driver.cuModuleLoadData(Path(sys.argv[1]).read_bytes() + b"\0"))
    return checked(driver.cuModuleGetFunction(module, name.encode()))


def launch(function, grid, block, *arguments, stream=0):
    pointers = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
    checked(driver.cuLaunchKernel(function, *grid, 1, *block, 1, 0, stream, ctypes.addressof(pointers), 0))


def add(count, a, b, total, block=BLOCK, stream=0):
    vectors = map(c_uint64, (a, b, total))
    launch(kernel("add"), (count // BLOCK, 1), (block, 1), c_int(count), *vectors, stream=stream)


def allocate(count):
    return int(checked(driver.cuMemAlloc(4 * count)))


def upload(values):
    memory = allocate(values.size)
    checked(driver.cuMemcpyHtoD(memory, values, values.nbytes))
    return memory


def download(memory):
    values = np.zeros(COUNT, np.float32)
    checked(driver.cuMemcpyDtoH(values, memory, values.nbytes))
    return values


def pin(values):
    address = checked(driver.cuMemAllocHost(values.nbytes))
    pinned = np.ctypeslib.as_array((ctypes.c_float * values.size).from_address(address))
    pinned[:] = values
    return pinned


def round_trip(image, kind, **place):
    """Copies rows to the device and back. `place` is fields of CUDA_MEMCPY2D, less their src or dst."""
    back, kinds = np.zeros_like(image), driver.CUmemorytype
    for host_side, device_side, rows in (("src", "dst", image), ("dst", "src", back)):
        copy = driver.CUDA_MEMCPY2D()
        copy.Height, copy.WidthInBytes = len(rows), rows.strides[0]
        host = {"MemoryType": kinds.CU_MEMORYTYPE_HOST, "Host": rows.ctypes.data, "Pitch": rows.strides[0]}
        for side, fields in ((host_side, host), (device_side, {"MemoryType": kind, **place})):
            for name, value in fields.items():
                setattr(copy, side + name, value)
        checked(driver.cuMemcpy2D(copy))
    return back


def vector_add():
    a, b, total = upload(A), upload(B), allocate(COUNT)
    add(COUNT, a, b, total)
    return np.array_equal(download(total), A + B)


def arguments():
    values = upload(A)
    part = Range(BLOCK, values + 4 * 64, 2)
    launch(kernel("scale"), (1, 1), (BLOCK, 1), c_int8(-1), part, c_short(7), c_double(1.5), c_int(42))
    return np.array_equal(download(values), np.where((A >= 66) & (A < 66 + BLOCK), 7 - 1.5 * A, A))


def streams():
    queued = []
    for count in (COUNT, COUNT // 2):
        stream = checked(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING))
        host, a, total = pin(A[:count]), allocate(count), allocate(count)
        checked(driver.cuMemcpyHtoDAsync(a, host, host.nbytes, stream))
        add(count, a, a, total, stream=stream)
        checked(driver.cuMemcpyDtoHAsync(host, total, host.nbytes, stream))
        queued.append((stream, host))
    for stream, _ in queued:
        checked(driver.cuStreamSynchronize(stream))
    return all(np.array_equal(host, 2 * A[: host.size]) for _, host in queued)


def pinned_copies():
    source, target, first, second = pin(A), pin(B), allocate(COUNT), allocate(COUNT)
    checked(driver.cuMemcpyHtoD(first, source, A.nbytes))
    checked(driver.cuMemcpyDtoD(second, first, A.nbytes))
    checked(driver.cuMemcpyDtoH(target, second, A.nbytes))
    return np.array_equal(target, A)


def pitched_copies():
    rows = A[:1000].reshape(10, 100)
    memory, pitch = checked(driver.cuMemAllocPitch(400, 10, 4))
    back = round_trip(rows, driver.CUmemorytype.CU_MEMORYTYPE_DEVICE, Device=memory, Pitch=pitch)
    return pitch > 400 and np.array_equal(back, rows)


def texture():
    width, height, tile = 64, 16, 8
    image = A.reshape(height, width)
    shape = driver.CUDA_ARRAY_DESCRIPTOR()
    shape.Width, shape.Height, shape.NumChannels = width, height, 1
    shape.Format = driver.CUarray_format.CU_AD_FORMAT_FLOAT
    array = checked(driver.cuArrayCreate(shape))
    back = round_trip(image, driver.CUmemorytype.CU_MEMORYTYPE_ARRAY, Array=array)

    resource = driver.CUDA_RESOURCE_DESC()
    resource.resType = driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY
    resource.res.array.hArray = array
    handle = int(checked(driver.cuTexObjectCreate(resource, driver.CUDA_TEXTURE_DESC(), None)))
    out = allocate(image.size)
    values = c_uint64(handle), c_int(width), c_int(height), c_uint64(out)
    launch(kernel("transpose"), (width // tile, height // tile), (tile, tile), *values)
    return np.array_equal(back, image) and np.array_equal(download(out), image.T.ravel())


def graph():
    total, ones, function = upload(A), allocate(COUNT), kernel("add")
    stream = checked(driver.cuStreamCreate(0))
    checked(driver.cuStreamBeginCapture(stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL))
    checked(driver.cuMemsetD32Async(ones, ONE, COUNT, stream))
    vectors = map(c_uint64, (ones, total, total))
    launch(function, (COUNT // BLOCK, 1), (BLOCK, 1), c_int(COUNT), *vectors, stream=stream)
    executable = checked(driver.cuGraphInstantiate(checked(driver.cuStreamEndCapture(stream)), 0))
    for _ in range(3):
        checked(driver.cuGraphLaunch(executable, stream))
    checked(driver.cuStreamSynchronize(stream))
    return np.array_equal(download(total), A + 3)


def refused_launch():
    a = upload(A)
    try:
        add(COUNT, a, a, a, block=2048)
    except DriverError as error:
        add(COUNT, a, a, a)
        refused = error.args == (driver.CUresult.CUDA_ERROR_INVALID_VALUE,)
        return refused and np.array_equal(download(a), 2 * A)
    return False


SCENARIOS = (vector_add, arguments, streams, pinned_copies, pitched_copies, texture, graph, refused_launch)

if __name__ == "__main__":
    scenario = {each.__name__.replace("_", "-"): each for each in SCENARIOS}[sys.argv[2]]
    checked(driver.cuInit(0))
    checked(driver.cuCtxSetCurrent(checked(driver.cuDevicePrimaryCtxRetain(checked(driver.cuDeviceGet(0))))))
    print("PASSED" if scenario() else "FAILED")
