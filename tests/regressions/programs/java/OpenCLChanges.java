// A correct program, and single changes to it: OpenCLChanges CHANGE, or `none`.
// A comment names the changes that `check` must report at that line. Where two lines have a name, either will do.

import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import org.jocl.*;

final class OpenCLChanges extends OpenCLDevice {
    static final Pointer SOURCE = direct(), RESULT = direct();

    public static void main(String[] args) {
        change = args[0];
        String[] source = {resource("kernels.cl").replace("^=", is("kernel-source") ? "|=" : "^=")};
        String options = is("build-option") ? "-DLEVEL=1 -cl-opt-disable" : is("build-macro") ? "-DLEVEL=2" : "-DLEVEL=1";
        cl_program program = clCreateProgramWithSource(CONTEXT, 1, source, null, null); // kernel-source
        clBuildProgram(program, 0, null, options, null, null); // kernel-source, build-option, build-macro
        cl_kernel put = clCreateKernel(program, "put", null), flip = clCreateKernel(program, "flip", null);

        long flags = is("queue-order") ? OUT_OF_ORDER : is("queue-profiling") ? CL_QUEUE_PROFILING_ENABLE : 0;
        var a = clCreateCommandQueueWithProperties(CONTEXT, DEVICE, flags(flags), null); // queue-order, queue-profiling
        var b = clCreateCommandQueueWithProperties(CONTEXT, DEVICE, null, null);
        var any = clCreateCommandQueueWithProperties(CONTEXT, DEVICE, flags(OUT_OF_ORDER), null);

        flags = is("allocation-flags") ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
        long size = is("allocation-size") ? 100 * BYTES : BYTES;
        cl_mem input = clCreateBuffer(CONTEXT, flags, size, null, null); // allocation-flags, allocation-size
        flags = CL_MEM_READ_WRITE | (is("host-flags") ? CL_MEM_ALLOC_HOST_PTR : 0);
        cl_mem output = clCreateBuffer(CONTEXT, flags, BYTES, null, null); // host-flags
        cl_mem whole = clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null);
        cl_mem spare = clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null);
        flags = is("sub-buffer-flags") ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
        var region = new cl_buffer_region(is("sub-buffer-offset") ? HALF : QUARTER, is("sub-buffer-size") ? HALF : QUARTER);
        int kind = CL_BUFFER_CREATE_TYPE_REGION;
        cl_mem part = clCreateSubBuffer(whole, flags, kind, region, null); // sub-buffer-flags, sub-buffer-offset, sub-buffer-size

        cl_event filled = new cl_event(), flipped = new cl_event(), aside = new cl_event(), copied = new cl_event();
        clEnqueueFillBuffer(any, spare, ints(9), 4, 0, BYTES, 0, null, aside);
        if (!is("dropped-barrier")) clEnqueueBarrierWithWaitList(any, 0, null, null);
        clEnqueueNDRangeKernel(any, with(put, spare, 8), 1, null, HALF_OF_THEM, null, 0, null, null); // dropped-barrier
        clFlush(any);

        for (cl_mem each : new cl_mem[] {input, output, whole}) clEnqueueFillBuffer(a, each, ints(0), 4, 0, BYTES, 0, null, null);
        Pointer pattern = ints(is("fill-value") ? 6 : 5, 7);
        long width = is("fill-pattern-size") ? 8 : 4, at = is("fill-offset") ? QUARTER : 0;
        clEnqueueFillBuffer(a, output, pattern, width, at, HALF, 0, null, filled); // fill-value, fill-pattern-size, fill-offset
        at = is("upload-offset") ? QUARTER : 0;
        size = is("upload-size") ? QUARTER : HALF;
        boolean blocks = is("upload-blocking");
        clEnqueueWriteBuffer(a, input, blocks, at, size, SOURCE, 0, null, null); // upload-offset, upload-size, upload-blocking
        with(put, part, is("kernel-argument") ? 4 : 3);
        clEnqueueNDRangeKernel(a, put, 1, null, QUARTER_OF_THEM, null, 0, null, null); // kernel-argument
        clEnqueueNDRangeKernel(a, with(flip, input, output), 1, null, ALL, null, 0, null, flipped);
        clFlush(a);

        cl_event[] waits = is("dropped-wait") ? null : list(is("earlier-event") ? filled : is("other-event") ? aside : flipped);
        int count = waits == null ? 0 : 1;
        clEnqueueCopyBuffer(b, output, whole, 0, HALF, HALF, count, waits, null); // dropped-wait, earlier-event, other-event
        cl_mem from = is("copy-source") ? input : output, to = is("copy-target") ? input : whole;
        clEnqueueCopyBuffer(b, from, to, 0, 0, QUARTER, 0, null, null); // copy-source, copy-target
        long skip = is("copy-source-offset") ? 64 : 0;
        at = is("copy-target-offset") ? 64 : 0;
        clEnqueueCopyBuffer(b, whole, output, skip, at, QUARTER, 0, null, null); // copy-source-offset, copy-target-offset

        long[] origin = xyz(is("source-origin") ? 32 : 16, 1, 0), corner = xyz(0, is("target-origin") ? 2 : 1, 0);
        long[] shape = is("rectangle-shape") ? xyz(128, 2, 1) : xyz(64, 4, 1);
        clEnqueueCopyBufferRect(b, whole, output, origin, corner, shape, PITCH, 0, PITCH, 0, 0, null, null); // source-origin, target-origin, rectangle-shape
        long[] zero = xyz(0, 0, 0), block = xyz(64, 2, 2);
        long read = is("source-pitch") ? 128 : 256, written = is("target-pitch") ? 128 : 256;
        long slice = is("slice-pitch") ? HALF : QUARTER;
        clEnqueueCopyBufferRect(b, output, whole, zero, zero, block, read, slice, written, QUARTER, 0, null, copied); // source-pitch, target-pitch, slice-pitch
        if (!is("dropped-event-sync")) clWaitForEvents(1, list(copied));
        origin = xyz(is("host-origin") ? 16 : 0, 0, 0);
        long pitch = is("host-pitch") ? 128 : 64;
        clEnqueueReadBufferRect(b, output, true, zero, origin, xyz(64, 4, 1), PITCH, 0, pitch, 0, RESULT, 0, null, null); // dropped-event-sync, host-origin, host-pitch

        flags = is("map-flags") ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
        at = is("map-offset") ? QUARTER : 0;
        blocks = !is("map-blocking");
        ByteBuffer mapped = clEnqueueMapBuffer(b, whole, blocks, flags, at, HALF, 0, null, null, null); // map-flags, map-offset, map-blocking
        clEnqueueUnmapMemObject(b, whole, mapped, 0, null, null);
        if (!is("dropped-sync")) clFinish(b);
        at = is("download-offset") ? QUARTER : 0;
        blocks = !is("download-blocking");
        clEnqueueReadBuffer(b, output, blocks, at, HALF, RESULT, 0, null, null); // dropped-sync, download-offset, download-blocking
        clEnqueueFillBuffer(b, output, ints(0), 4, 0, BYTES, 0, null, null);
        clFinish(b);
        clFinish(any);
        clFinish(a);

        clEnqueueFillBuffer(a, input, ints(1), 4, 0, BYTES, 0, null, null); // dropped-last-sync
        if (!is("dropped-last-sync")) clFinish(a);
        endChanges();
    }
}
