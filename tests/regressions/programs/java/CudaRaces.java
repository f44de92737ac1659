// Planted races and their corrected twins: CudaRaces RACE racing|ordered. Correct programs: CudaRaces NAME.
// `RACE 1` and `RACE 2` mark the two commands, and `RACE memory` the allocation if it is not `data`.
// Where two lines have a mark, either will do.

import static jcuda.driver.JCudaDriver.*;

import jcuda.Pointer;
import jcuda.driver.*;

final class CudaRaces extends CudaDevice {
    static final CUstream a = stream(NON_BLOCKING), b = stream(NON_BLOCKING), c = stream(NON_BLOCKING);
    static final CUdeviceptr data = new CUdeviceptr(), other = new CUdeviceptr(), third = new CUdeviceptr();
    static final Pointer host = new Pointer(), result = new Pointer();
    static CUfunction put, twice, flip;

    public static void main(String[] args) {
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, resource("kernels.ptx"));
        put = kernel(module, "put");
        twice = kernel(module, "twice");
        flip = kernel(module, "flip");
        cuMemAlloc(data, BYTES); // data
        cuMemAlloc(other, BYTES);
        cuMemAlloc(third, BYTES);
        cuMemAllocHost(host, BYTES);
        cuMemAllocHost(result, BYTES);
        if (args.length == 1) correct(args[0]);
        else race(args[0], args[1].equals("ordered"));
        cuCtxSynchronize();
        System.out.println("DONE");
    }

    static void race(String name, boolean ordered) {
        switch (name) {
            case "write-write" -> {
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(data, 1), null); // write-write 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, b, with(data, 2), null); // write-write 2
            }
            case "write-read" -> {
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(data, 1), null); // write-read 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, b, with(data, other), null); // write-read 2
            }
            case "read-write" -> {
                cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(data, other), null); // read-write 1
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, ordered ? a : b, with(data, 1), null); // read-write 2
            }
            case "upload-kernel" -> {
                cuMemcpyHtoDAsync(data, host, BYTES, a); // upload-kernel 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, b, with(data, other), null); // upload-kernel 2
            }
            case "download-fill" -> {
                cuMemcpyDtoHAsync(result, data, BYTES, a); // download-fill 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuMemsetD32Async(data, 0, COUNT, b); // download-fill 2
            }
            case "kernel-download" -> {
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(data, 1), null); // kernel-download 1
                if (ordered) cuStreamSynchronize(a);
                cuMemcpyDtoHAsync(result, data, BYTES, b); // kernel-download 2
            }
            case "two-uploads" -> {
                cuMemcpyHtoDAsync(data, host, ordered ? HALF : HALF + 1, a); // two-uploads 1
                cuMemcpyHtoDAsync(data.withByteOffset(HALF), host, HALF, b); // two-uploads 2
            }
            case "upload-download" -> {
                cuMemcpyHtoDAsync(data, host, BYTES, a); // upload-download 1
                if (ordered) cuEventSynchronize(record(a));
                cuMemcpyDtoHAsync(result, data, BYTES, b); // upload-download 2
            }
            case "fill-copy" -> {
                cuMemsetD32Async(data, 1, COUNT, a); // fill-copy 1
                if (ordered) cuCtxSynchronize();
                cuMemcpyDtoDAsync(other, data, BYTES, b); // fill-copy 2
            }
            case "host-relay" -> {
                cuMemcpyDtoHAsync(host, data, BYTES, a); // host-relay 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuMemcpyHtoDAsync(other, host, BYTES, b); // host-relay 2
            }
            case "host-downloads" -> {
                cuMemcpyDtoHAsync(result, data, HALF, a); // host-downloads 1
                cuMemcpyDtoHAsync(result.withByteOffset(ordered ? HALF : QUARTER), other, HALF, b); // host-downloads 2
            }
            case "early-event" -> {
                CUevent event = record(a);
                cuMemsetD32Async(data, 1, COUNT, a); // early-event 1
                if (ordered) cuEventRecord(event, a);
                cuStreamWaitEvent(b, event, 0);
                cuMemcpyDtoDAsync(other, data, BYTES, b); // early-event 2
            }
            // A wait is for the event's latest record at the time of the call.
            case "reused-event" -> {
                cuMemsetD32Async(data, 1, COUNT, a); // reused-event 1
                CUevent event = record(a);
                if (ordered) cuStreamWaitEvent(b, event, 0);
                cuEventRecord(event, c);
                if (!ordered) cuStreamWaitEvent(b, event, 0);
                cuMemcpyDtoDAsync(other, data, BYTES, b); // reused-event 2
            }
            case "wrong-sync" -> {
                cuMemsetD32Async(data, 1, COUNT, a); // wrong-sync 1
                cuMemsetD32Async(third, 1, COUNT, c);
                cuStreamSynchronize(ordered ? a : c);
                cuMemcpyDtoDAsync(other, data, BYTES, b); // wrong-sync 2
            }
            case "broken-chain" -> {
                cuMemsetD32Async(data, 1, COUNT, a); // broken-chain 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuStreamWaitEvent(c, record(b), 0);
                cuMemcpyDtoDAsync(other, data, BYTES, c); // broken-chain 2
            }
            case "before-default-stream" -> {
                cuMemsetD32Async(data, 1, COUNT, ordered ? stream(0) : a); // before-default-stream 1
                cuMemcpyDtoH(result, data, BYTES); // before-default-stream 2
            }
            // Despite its name, this memset does not wait for the device.
            case "after-default-stream" -> {
                cuMemsetD8(data, (byte) 1, BYTES); // after-default-stream 1
                cuMemcpyDtoDAsync(other, data, BYTES, ordered ? stream(0) : a); // after-default-stream 2
            }
            // From pageable memory the call returns once the bytes are staged. From pinned memory, once they arrive.
            case "staged-upload" -> {
                cuMemcpyHtoD(data, ordered ? host : Pointer.to(new int[COUNT]), BYTES); // staged-upload 1
                cuMemcpyDtoDAsync(other, data, BYTES, a); // staged-upload 2
            }
            case "blocking-streams" -> {
                CUstream first = stream(0), second = stream(0);
                cuMemsetD32Async(data, 1, COUNT, first); // blocking-streams 1
                if (ordered) cuMemsetD32Async(third, 1, COUNT, DEFAULT);
                cuMemcpyDtoDAsync(other, data, BYTES, second); // blocking-streams 2
            }
            case "rectangles" -> {
                cuMemcpy2DAsync(rectangle(data, other, 0, 64, ROWS, PITCH), a); // rectangles 1
                cuMemcpy2DAsync(rectangle(data, other, ordered ? 64 : 60, 64, ROWS, PITCH), b); // rectangles 2
            }
            case "node-edge" -> {
                CUgraph graph = newGraph();
                CUgraphNode[] first = {new CUgraphNode()};
                cuGraphAddMemsetNode(first[0], graph, null, 0, filling(data, 1), CONTEXT); // node-edge 1
                CUgraphNode[] after = ordered ? first : null;
                cuGraphAddMemsetNode(new CUgraphNode(), graph, after, ordered ? 1 : 0, filling(data, 2), CONTEXT); // node-edge 2
                cuGraphLaunch(instantiate(graph), a);
            }
            case "captured-edge" -> {
                beginCapture(a);
                cuStreamWaitEvent(b, record(a), 0);
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(data, 1), null); // captured-edge 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, b, with(data, other), null); // captured-edge 2
                cuStreamWaitEvent(a, record(b), 0);
                cuGraphLaunch(endCapture(a), a);
            }
            // The graph runs on the stream that it is launched on, whichever captured it.
            case "graph-stream" -> {
                beginCapture(b);
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, b, with(data, 1), null); // graph-stream 1
                cuGraphLaunch(endCapture(b), a); // graph-stream 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuMemcpyDtoHAsync(result, data, BYTES, b); // graph-stream 2
            }
            case "threads" -> {
                onAnotherThread(() -> {
                    cuCtxSetCurrent(CONTEXT);
                    cuMemsetD32Async(data, 1, COUNT, a); // threads 1
                    if (ordered) cuStreamSynchronize(a);
                });
                cuMemcpyDtoDAsync(other, data, BYTES, b); // threads 2
            }
            // The second allocation keeps the pool's page mapped, so that the race cannot fault.
            case "early-free" -> {
                CUdeviceptr pooled = new CUdeviceptr();
                cuMemAllocAsync(pooled, BYTES, a); // early-free memory
                cuMemAllocAsync(new CUdeviceptr(), BYTES, a);
                cuStreamSynchronize(a);
                cuMemcpyHtoDAsync(pooled, host, BYTES, a); // early-free 1
                if (ordered) cuStreamWaitEvent(b, record(a), 0);
                cuMemFreeAsync(pooled, b); // early-free 2
            }
            default -> throw new IllegalArgumentException(name);
        }
    }

    static void correct(String name) {
        switch (name) {
            case "copied-halves" -> {
                for (int at = 0; at < BYTES; at += HALF) {
                    cuMemcpyHtoDAsync(data.withByteOffset(at), host, HALF, at == 0 ? a : b);
                    cuMemcpyDtoHAsync(result.withByteOffset(at), data.withByteOffset(at), HALF, at == 0 ? a : b);
                }
            }
            case "halves" -> {
                cuLaunchKernel(put, GRID / 2, 1, 1, BLOCK, 1, 1, 0, a, with(data, 1), null);
                cuLaunchKernel(put, GRID / 2, 1, 1, BLOCK, 1, 1, 0, b, with(data.withByteOffset(HALF), 1), null);
            }
            case "scalar-offset" -> {
                for (int at = 0; at < BYTES; at += HALF) {
                    CUstream stream = at == 0 ? a : b;
                    cuMemcpyHtoDAsync(data.withByteOffset(at), host, HALF, stream);
                    cuLaunchKernel(twice, GRID / 2, 1, 1, BLOCK, 1, 1, 0, stream, with(data, at / 4), null);
                    cuMemcpyDtoHAsync(result.withByteOffset(at), data.withByteOffset(at), HALF, stream);
                }
            }
            case "interleaved-rows" -> {
                cuMemcpy2DAsync(rectangle(data, other, 0, PITCH, ROWS / 2, 2 * PITCH), a);
                cuMemcpy2DAsync(rectangle(data, other, PITCH, PITCH, ROWS / 2, 2 * PITCH), b);
            }
            case "shared-input" -> {
                cuMemcpyHtoD(data, host, BYTES);
                cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(data, other), null);
                cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, b, with(data, third), null);
            }
            case "legacy-stream" -> {
                CUstream first = stream(0), second = stream(0);
                for (CUstream each : new CUstream[] {first, DEFAULT, second, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, DEFAULT})
                    cuLaunchKernel(twice, GRID, 1, 1, BLOCK, 1, 1, 0, each, with(data, 0), null);
            }
            case "polled-event", "polled-stream" -> {
                cuMemsetD32Async(data, 1, COUNT, a);
                CUevent event = record(a);
                setExceptionsEnabled(false);
                while ((name.equals("polled-event") ? cuEventQuery(event) : cuStreamQuery(a)) == CUresult.CUDA_ERROR_NOT_READY)
                    Thread.yield();
                setExceptionsEnabled(true);
                cuMemcpyDtoDAsync(other, data, BYTES, b);
            }
            // The next allocation is likely to get the same address.
            case "safe-free" -> {
                cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(data, 1), null);
                cuMemFree(data);
                cuMemAlloc(data, BYTES);
                cuMemsetD32Async(data, 1, COUNT, b);
            }
            case "hand-over" -> {
                Runnable[] steps = {
                    () -> cuMemsetD32Async(data, 1, COUNT, a),
                    () -> cuStreamSynchronize(a),
                    () -> cuMemcpyDtoDAsync(other, data, BYTES, b),
                };
                for (Runnable step : steps)
                    onAnotherThread(() -> {
                        cuCtxSetCurrent(CONTEXT);
                        step.run();
                    });
            }
            default -> throw new IllegalArgumentException(name);
        }
    }
}
