// A correct program, and single changes to it: CudaChanges CHANGE, or `none`.
// A comment names the changes that `check` must report at that line.

import static jcuda.driver.CUmemAttach_flags.*;
import static jcuda.driver.JCudaDriver.*;

import java.nio.charset.StandardCharsets;
import jcuda.Pointer;
import jcuda.driver.*;

final class CudaChanges extends CudaDevice {
    public static void main(String[] args) {
        change = args[0];
        String ptx = resource("kernels.ptx").replace("xor.b32", is("kernel-source") ? "or.b32" : "xor.b32") + "\0";
        JITOptions options = new JITOptions();
        options.putInt(CUjit_option.CU_JIT_MAX_REGISTERS, is("jit-value") ? 64 : 32);
        if (is("jit-option")) options.putInt(CUjit_option.CU_JIT_OPTIMIZATION_LEVEL, 1);
        CUmodule module = new CUmodule();
        cuModuleLoadDataJIT(module, Pointer.to(ptx.getBytes(StandardCharsets.UTF_8)), options); // kernel-source, jit-value, jit-option
        CUfunction put = kernel(module, "put"), flip = kernel(module, "flip");

        CUstream a = new CUstream(), b = new CUstream(), c = stream(NON_BLOCKING);
        cuStreamCreate(a, is("stream-flags") ? 0 : NON_BLOCKING); // stream-flags
        cuStreamCreateWithPriority(b, NON_BLOCKING, is("stream-priority") ? -1 : 0); // stream-priority

        CUdeviceptr input = new CUdeviceptr(), output = new CUdeviceptr(), whole = new CUdeviceptr();
        CUdeviceptr managed = new CUdeviceptr(), pooled = new CUdeviceptr();
        Pointer host = new Pointer();
        cuMemAlloc(input, is("allocation-size") ? 100 * BYTES : BYTES); // allocation-size
        cuMemAlloc(output, BYTES);
        cuMemAlloc(whole, BYTES);
        cuMemAllocManaged(managed, BYTES, is("allocation-flags") ? CU_MEM_ATTACH_HOST : CU_MEM_ATTACH_GLOBAL); // allocation-flags
        cuMemAllocAsync(pooled, is("pooled-size") ? 2 * BYTES : BYTES, c); // pooled-size
        cuMemHostAlloc(host, is("host-size") ? 2 * BYTES : BYTES, is("host-flags") ? CU_MEMHOSTALLOC_PORTABLE : 0); // host-size, host-flags

        cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, c, with(managed, 9), null);
        cuMemsetD32Async(pooled, 9, COUNT, c);
        CUevent aside = record(c);

        for (CUdeviceptr each : new CUdeviceptr[] {input, output, whole}) cuMemsetD32Async(each, 0, COUNT, a);
        cuMemsetD32Async(output.withByteOffset(is("fill-offset") ? QUARTER : 0), is("fill-value") ? 6 : 5, COUNT / 2, a); // fill-offset, fill-value
        if (is("fill-pattern-size")) cuMemsetD8Async(whole, (byte) 5, HALF, a); // fill-pattern-size
        else cuMemsetD32Async(whole, 5, COUNT / 2, a);
        cuMemsetD2D8Async(whole, is("fill-pitch") ? 256 : PITCH, (byte) 7, 64, 4, a); // fill-pitch
        CUevent filled = record(a);
        CUdeviceptr to = input.withByteOffset(is("upload-offset") ? QUARTER : 0);
        Pointer source = host.withByteOffset(is("host-offset") ? QUARTER : 0);
        cuMemcpyHtoDAsync(to, source, is("upload-size") ? QUARTER : HALF, a); // upload-offset, host-offset, upload-size
        cuLaunchKernel(put, 1, 1, 1, BLOCK, 1, 1, 0, a, with(whole, is("kernel-argument") ? 4 : 3), null); // kernel-argument
        cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(input, output), null);
        CUevent flipped = record(a);

        CUevent awaited = is("earlier-event") ? filled : is("other-event") ? aside : flipped;
        if (!is("dropped-wait")) cuStreamWaitEvent(b, awaited, 0); // earlier-event, other-event
        cuMemcpyDtoDAsync(whole.withByteOffset(HALF), output, HALF, b); // dropped-wait
        cuMemcpyDtoDAsync(is("copy-target") ? input : whole, is("copy-source") ? input : output, QUARTER, b); // copy-target, copy-source
        to = output.withByteOffset(is("copy-target-offset") ? 64 : 0);
        cuMemcpyDtoDAsync(to, whole.withByteOffset(is("copy-source-offset") ? 64 : 0), QUARTER, b); // copy-target-offset, copy-source-offset

        CUDA_MEMCPY2D rows = is("rectangle-shape") ? rectangle(output, whole, 16, 128, 2, PITCH) : rectangle(output, whole, 16, 64, 4, PITCH);
        if (is("source-origin")) rows.srcXInBytes = 32;
        if (is("target-origin")) rows.dstY = 1;
        if (is("source-pitch")) rows.srcPitch = 2 * PITCH;
        if (is("target-pitch")) rows.dstPitch = 2 * PITCH;
        cuMemcpy2DAsync(rows, b); // rectangle-shape, source-origin, target-origin, source-pitch, target-pitch
        CUevent copied = record(b);
        if (!is("dropped-event-sync")) cuEventSynchronize(copied);
        cuMemcpyDtoHAsync(host, output.withByteOffset(is("download-offset") ? QUARTER : 0), HALF, b); // dropped-event-sync, download-offset
        if (!is("dropped-sync")) cuStreamSynchronize(b);
        cuMemsetD32Async(output, 0, COUNT, b); // dropped-sync
        cuCtxSynchronize();

        if (is("download-blocking")) cuMemcpyDtoHAsync(host, whole, BYTES, DEFAULT); // download-blocking
        else cuMemcpyDtoH(host, whole, BYTES);
        cuMemsetD32Async(whole, 0, COUNT, DEFAULT);
        cuCtxSynchronize();

        beginCapture(a);
        cuStreamWaitEvent(b, record(a), 0);
        cuLaunchKernel(put, GRID, 1, 1, BLOCK, 1, 1, 0, a, with(input, is("captured-argument") ? 2 : 1), null); // captured-argument
        if (!is("captured-edge")) cuStreamWaitEvent(b, record(a), 0);
        cuLaunchKernel(flip, GRID, 1, 1, BLOCK, 1, 1, 0, b, with(input, output), null); // captured-edge
        cuMemcpyDtoDAsync(whole, output.withByteOffset(is("captured-offset") ? HALF : 0), HALF, b); // captured-offset
        cuStreamWaitEvent(a, record(b), 0);
        cuGraphLaunch(endCapture(a), a);

        CUgraph graph = newGraph();
        CUgraphNode[] first = {new CUgraphNode()};
        cuGraphAddMemsetNode(first[0], graph, null, 0, filling(whole, is("node-value") ? 3 : 1), CONTEXT); // node-value
        CUgraphNode[] after = is("node-edge") ? null : first;
        cuGraphAddMemsetNode(new CUgraphNode(), graph, after, after == null ? 0 : 1, filling(whole, 2), CONTEXT); // node-edge
        cuGraphLaunch(instantiate(graph), a);
        cuStreamSynchronize(a);

        cuMemsetD32Async(input, 1, COUNT, a); // dropped-last-sync
        if (!is("dropped-last-sync")) cuStreamSynchronize(a);
        endChanges();
    }
}
