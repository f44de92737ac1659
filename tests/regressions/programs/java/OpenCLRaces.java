// Planted races and their corrected twins: OpenCLRaces RACE racing|ordered. Correct programs: OpenCLRaces NAME.
// `RACE 1` and `RACE 2` mark the two commands, and `RACE memory` the allocation if it is not `data`.

import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import org.jocl.*;

final class OpenCLRaces extends OpenCLDevice {
    static final int REGION = CL_BUFFER_CREATE_TYPE_REGION;
    static final cl_program program = build();
    static final cl_kernel put = clCreateKernel(program, "put", null), flip = clCreateKernel(program, "flip", null);
    static final cl_command_queue a = queue(0), b = queue(0), c = queue(0), any = queue(OUT_OF_ORDER);
    static final cl_mem data = clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null); // data
    static final cl_mem other = clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null);
    static final cl_mem third = clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null);
    static final Pointer host = direct(), result = direct();
    static final cl_event event = new cl_event();

    public static void main(String[] args) throws InterruptedException {
        if (args.length == 1) correct(args[0]);
        else race(args[0], args[1].equals("ordered"));
        for (cl_command_queue queue : new cl_command_queue[] {a, b, c, any}) clFinish(queue);
        System.out.println("DONE");
    }

    static void race(String name, boolean ordered) throws InterruptedException {
        int count = ordered ? 1 : 0;
        cl_event[] waits = ordered ? list(event) : null;
        switch (name) {
            case "write-write" -> {
                clEnqueueNDRangeKernel(a, with(put, data, 1), 1, null, ALL, null, 0, null, event); // write-write 1
                clFlush(a);
                clEnqueueNDRangeKernel(b, with(put, data, 2), 1, null, ALL, null, count, waits, null); // write-write 2
            }
            case "write-read" -> {
                clEnqueueNDRangeKernel(a, with(put, data, 1), 1, null, ALL, null, 0, null, event); // write-read 1
                clFlush(a);
                clEnqueueNDRangeKernel(b, with(flip, data, other), 1, null, ALL, null, count, waits, null); // write-read 2
            }
            case "read-write" -> {
                clEnqueueNDRangeKernel(a, with(flip, data, other), 1, null, ALL, null, 0, null, event); // read-write 1
                clFlush(a);
                if (ordered) clEnqueueBarrierWithWaitList(b, 1, waits, null);
                clEnqueueNDRangeKernel(b, with(put, data, 1), 1, null, ALL, null, 0, null, null); // read-write 2
            }
            // A thread of JOCL's own waits for each copy that does not block. The program never learns of that.
            case "upload-kernel" -> {
                clEnqueueWriteBuffer(a, data, ordered, 0, BYTES, host, 0, null, null); // upload-kernel 1
                pause();
                clEnqueueNDRangeKernel(b, with(flip, data, other), 1, null, ALL, null, 0, null, null); // upload-kernel 2
            }
            case "download-fill" -> {
                clEnqueueReadBuffer(a, data, ordered, 0, BYTES, result, 0, null, null); // download-fill 1
                pause();
                clEnqueueFillBuffer(b, data, ints(0), 4, 0, BYTES, 0, null, null); // download-fill 2
            }
            case "kernel-download" -> {
                clEnqueueNDRangeKernel(a, with(put, data, 1), 1, null, ALL, null, 0, null, null); // kernel-download 1
                if (ordered) clFinish(a);
                clEnqueueReadBuffer(b, data, true, 0, BYTES, result, 0, null, null); // kernel-download 2
            }
            case "two-uploads" -> {
                clEnqueueWriteBuffer(a, data, false, 0, ordered ? HALF : HALF + 1, host, 0, null, null); // two-uploads 1
                clEnqueueWriteBuffer(b, data, false, HALF, HALF, host, 0, null, null); // two-uploads 2
            }
            case "upload-download" -> {
                clEnqueueWriteBuffer(a, data, false, 0, BYTES, host, 0, null, event); // upload-download 1
                if (ordered) clWaitForEvents(1, waits);
                clEnqueueReadBuffer(b, data, false, 0, BYTES, result, 0, null, null); // upload-download 2
            }
            case "fill-copy" -> {
                clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, null); // fill-copy 1
                if (ordered) clFinish(a);
                else clFlush(a);
                clEnqueueCopyBuffer(b, data, other, 0, 0, BYTES, 0, null, null); // fill-copy 2
            }
            case "host-relay" -> {
                clEnqueueReadBuffer(a, data, false, 0, BYTES, host, 0, null, event); // host-relay 1
                clFlush(a);
                clEnqueueWriteBuffer(b, other, false, 0, BYTES, host, count, waits, null); // host-relay 2
            }
            case "host-downloads" -> {
                cl_mem pinned = clCreateBuffer(CONTEXT, CL_MEM_ALLOC_HOST_PTR, BYTES, null, null);
                Pointer to = Pointer.to(clEnqueueMapBuffer(c, pinned, true, CL_MAP_WRITE, 0, BYTES, 0, null, null, null));
                clEnqueueReadBuffer(a, data, false, 0, HALF, to, 0, null, null); // host-downloads 1
                clEnqueueReadBuffer(b, other, false, 0, HALF, to.withByteOffset(ordered ? HALF : QUARTER), 0, null, null); // host-downloads 2
            }
            case "early-event" -> {
                if (!ordered) clEnqueueMarkerWithWaitList(a, 0, null, event);
                clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, null); // early-event 1
                if (ordered) clEnqueueMarkerWithWaitList(a, 0, null, event);
                clFlush(a);
                clEnqueueCopyBuffer(b, data, other, 0, 0, BYTES, 1, list(event), null); // early-event 2
            }
            case "wrong-sync" -> {
                clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, null); // wrong-sync 1
                clEnqueueFillBuffer(c, third, ints(1), 4, 0, BYTES, 0, null, null);
                clFinish(ordered ? a : c);
                clEnqueueCopyBuffer(b, data, other, 0, 0, BYTES, 0, null, null); // wrong-sync 2
            }
            case "broken-chain" -> {
                cl_event relayed = new cl_event();
                clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, event); // broken-chain 1
                clFlush(a);
                clEnqueueFillBuffer(b, third, ints(1), 4, 0, BYTES, count, waits, relayed);
                clFlush(b);
                clEnqueueCopyBuffer(c, data, other, 0, 0, BYTES, 1, list(relayed), null); // broken-chain 2
            }
            case "out-of-order" -> {
                clEnqueueNDRangeKernel(any, with(put, data, 1), 1, null, ALL, null, 0, null, event); // out-of-order 1
                clEnqueueReadBuffer(any, data, true, 0, BYTES, result, count, waits, null); // out-of-order 2
            }
            case "marker-for-barrier" -> {
                clEnqueueFillBuffer(any, data, ints(1), 4, 0, BYTES, 0, null, null); // marker-for-barrier 1
                if (ordered) clEnqueueBarrierWithWaitList(any, 0, null, null);
                else clEnqueueMarkerWithWaitList(any, 0, null, event);
                clEnqueueCopyBuffer(any, data, other, 0, 0, BYTES, 0, null, null); // marker-for-barrier 2
            }
            // A barrier that has a list waits for that list alone.
            case "narrow-barrier" -> {
                cl_event aside = new cl_event();
                clEnqueueFillBuffer(any, data, ints(1), 4, 0, BYTES, 0, null, event); // narrow-barrier 1
                clEnqueueFillBuffer(any, third, ints(1), 4, 0, BYTES, 0, null, aside);
                clEnqueueBarrierWithWaitList(any, 1 + count, ordered ? list(aside, event) : list(aside), null);
                clEnqueueCopyBuffer(any, data, other, 0, 0, BYTES, 0, null, null); // narrow-barrier 2
            }
            case "sub-buffers" -> {
                cl_mem low = half(0), high = half(ordered ? HALF : QUARTER);
                clEnqueueNDRangeKernel(a, with(put, low, 1), 1, null, HALF_OF_THEM, null, 0, null, null); // sub-buffers 1
                clEnqueueNDRangeKernel(b, with(put, high, 2), 1, null, HALF_OF_THEM, null, 0, null, null); // sub-buffers 2
            }
            case "sub-buffer-parent" -> {
                clEnqueueFillBuffer(a, half(HALF), ints(1), 4, 0, HALF, 0, null, event); // sub-buffer-parent 1
                clFlush(a);
                clEnqueueReadBuffer(b, data, true, HALF, HALF, result, count, waits, null); // sub-buffer-parent 2
            }
            case "rectangles" -> {
                long[] left = xyz(0, 0, 0), right = xyz(ordered ? 64 : 60, 0, 0), shape = xyz(64, ROWS, 1);
                clEnqueueCopyBufferRect(a, other, data, left, left, shape, PITCH, 0, PITCH, 0, 0, null, null); // rectangles 1
                clEnqueueCopyBufferRect(b, other, data, left, right, shape, PITCH, 0, PITCH, 0, 0, null, null); // rectangles 2
            }
            case "copy-map" -> {
                clEnqueueCopyBuffer(a, other, data, 0, 0, BYTES, 0, null, event); // copy-map 1
                clFlush(a);
                ByteBuffer mapped = clEnqueueMapBuffer(b, data, true, CL_MAP_READ, 0, BYTES, count, waits, null, null); // copy-map 2
                clFinish(a);
                clEnqueueUnmapMemObject(b, data, mapped, 0, null, null);
            }
            case "threads" -> {
                onAnotherThread(() -> {
                    clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, null); // threads 1
                    if (ordered) clFinish(a);
                });
                clEnqueueCopyBuffer(b, data, other, 0, 0, BYTES, 0, null, null); // threads 2
            }
            // The copy only reads the memory, and has had time to end, so that the race cannot crash.
            case "early-free" -> {
                if (!hasSharedMemory()) break;
                Pointer shared = clSVMAlloc(CONTEXT, CL_MEM_READ_WRITE, BYTES, 0); // early-free memory
                Pointer kept = clSVMAlloc(CONTEXT, CL_MEM_READ_WRITE, BYTES, 0);
                clEnqueueSVMMemcpy(a, false, kept, shared, BYTES, 0, null, null); // early-free 1
                clFlush(a);
                if (ordered) clFinish(a);
                else pause();
                clSVMFree(CONTEXT, shared); // early-free 2
            }
            default -> throw new IllegalArgumentException(name);
        }
    }

    static void correct(String name) {
        switch (name) {
            case "copied-halves" -> {
                for (int at = 0; at < BYTES; at += HALF) {
                    clEnqueueWriteBuffer(at == 0 ? a : b, data, false, at, HALF, host, 0, null, null);
                    clEnqueueReadBuffer(at == 0 ? a : b, data, false, at, HALF, result.withByteOffset(at), 0, null, null);
                }
            }
            case "halves" -> {
                clEnqueueNDRangeKernel(a, with(put, half(0), 1), 1, null, HALF_OF_THEM, null, 0, null, null);
                clEnqueueNDRangeKernel(b, with(put, half(HALF), 1), 1, null, HALF_OF_THEM, null, 0, null, null);
            }
            case "scalar-offset" -> {
                cl_kernel twice = clCreateKernel(program, "twice", null);
                for (int at = 0; at < BYTES; at += HALF) {
                    cl_command_queue queue = at == 0 ? a : b;
                    clEnqueueWriteBuffer(queue, data, false, at, HALF, host, 0, null, null);
                    clEnqueueNDRangeKernel(queue, with(twice, data, at / 4), 1, null, HALF_OF_THEM, null, 0, null, null);
                    clEnqueueReadBuffer(queue, data, false, at, HALF, result.withByteOffset(at), 0, null, null);
                }
            }
            case "interleaved-rows" -> {
                long[] even = xyz(0, 0, 0), odd = xyz(PITCH, 0, 0), shape = xyz(PITCH, ROWS / 2, 1);
                clEnqueueCopyBufferRect(a, other, data, even, even, shape, 2 * PITCH, 0, 2 * PITCH, 0, 0, null, null);
                clEnqueueCopyBufferRect(b, other, data, odd, odd, shape, 2 * PITCH, 0, 2 * PITCH, 0, 0, null, null);
            }
            case "shared-input" -> {
                clEnqueueWriteBuffer(a, data, true, 0, BYTES, host, 0, null, null);
                clFinish(a);
                clEnqueueNDRangeKernel(a, with(flip, data, other), 1, null, ALL, null, 0, null, null);
                clEnqueueNDRangeKernel(b, with(flip, data, third), 1, null, ALL, null, 0, null, null);
            }
            case "polled-event" -> {
                clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, event);
                clFlush(a);
                for (int[] status = {CL_QUEUED}; status[0] != CL_COMPLETE; Thread.yield())
                    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, Pointer.to(status), null);
                clEnqueueCopyBuffer(b, data, other, 0, 0, BYTES, 0, null, null);
            }
            case "user-event" -> {
                cl_event gate = clCreateUserEvent(CONTEXT, null);
                clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, null);
                clEnqueueCopyBuffer(b, data, other, 0, 0, BYTES, 1, list(gate), null);
                clFinish(a);
                clSetUserEventStatus(gate, CL_COMPLETE);
            }
            case "safe-free" -> {
                clEnqueueNDRangeKernel(a, with(put, data, 1), 1, null, ALL, null, 0, null, null);
                clReleaseMemObject(data);
                cl_mem next = clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null);
                clEnqueueFillBuffer(b, next, ints(1), 4, 0, BYTES, 0, null, null);
            }
            case "hand-over" -> {
                onAnotherThread(() -> clEnqueueFillBuffer(a, data, ints(1), 4, 0, BYTES, 0, null, event));
                onAnotherThread(() -> clWaitForEvents(1, list(event)));
                onAnotherThread(() -> clEnqueueCopyBuffer(b, data, other, 0, 0, BYTES, 0, null, null));
            }
            default -> throw new IllegalArgumentException(name);
        }
    }

    static cl_command_queue queue(long flags) {
        return clCreateCommandQueueWithProperties(CONTEXT, DEVICE, flags(flags), null);
    }

    static cl_mem half(long offset) {
        return clCreateSubBuffer(data, CL_MEM_READ_WRITE, REGION, new cl_buffer_region(offset, HALF), null);
    }

    static boolean hasSharedMemory() {
        long[] abilities = {0};
        clGetDeviceInfo(DEVICE, CL_DEVICE_SVM_CAPABILITIES, 8, Pointer.to(abilities), null);
        if (abilities[0] == 0) System.out.println("NO SVM");
        return abilities[0] != 0;
    }
}
