"""Driver calls that bindings seldom make, each beside a fill on another stream: rare_orders.py NAME."""

import sys
from ctypes import CDLL, byref, c_size_t, c_void_p, create_string_buffer

NON_BLOCKING, WORDS = 1, c_size_t(1024)
driver = CDLL("libcuda.so.1")


def call(function, *arguments):
    assert (status := getattr(driver, function)(*arguments)) == 0, (function, status)


def made(function, *arguments):
    call(function, byref(result := c_void_p()), *arguments)
    return result


def graph_that_fills(memory):
    call("cuStreamBeginCapture_v2", a, 0)
    call("cuMemsetD32Async", memory, 1, WORDS, a)
    call("cuStreamEndCapture", a, byref(graph := c_void_p()))
    return graph


def launch_updated(before, after):
    executable = made("cuGraphInstantiateWithFlags", graph_that_fills(before), c_size_t(0))
    call("cuGraphExecUpdate_v2", executable, graph_that_fills(after), create_string_buffer(24))
    call("cuGraphLaunch", executable, a)


call("cuInit", 0)
context = made("cuCtxCreate_v2", 0, 0)
a, b = (made("cuStreamCreate", NON_BLOCKING) for _ in range(2))
data, other = (made("cuMemAlloc_v2", c_size_t(4 * WORDS.value)) for _ in range(2))
match sys.argv[1]:
    case "written-value":
        call("cuStreamWriteValue32_v2", a, data, 1, 0)
    case "value-written-elsewhere":
        call("cuStreamWriteValue32_v2", a, other, 1, 0)
    case "graph-moved-here":
        launch_updated(other, data)
    case "graph-moved-away":
        launch_updated(data, other)
    case "context-event":
        call("cuMemsetD32Async", data, 1, WORDS, a)
        call("cuCtxRecordEvent", context, event := made("cuEventCreate", 0))
        call("cuStreamWaitEvent", b, event, 0)
    case unknown:
        raise ValueError(unknown)
call("cuMemsetD32Async", data, 2, WORDS, b)
call("cuCtxSynchronize")
call("cuMemcpyDtoH_v2", create_string_buffer(4), data, c_size_t(4))
print("DONE")
