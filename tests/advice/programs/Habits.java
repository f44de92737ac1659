// Habits CODE bad|fixed: breaks one rule of advice with JCuda, or does the same job properly.
// A comment marks each line that a test expects to be named.

import static jcuda.driver.JCudaDriver.*;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.*;

public class Habits {
    static final int WIDE = 256, MEGABYTE = 1 << 20;
    static final CUfunction SPIN = new CUfunction(), ADD = new CUfunction();
    static boolean bad;

    public static void main(String[] args) throws Exception {
        bad = args[1].equals("bad");
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(new CUcontext(), 0, device);
        byte[] ptx = Habits.class.getResourceAsStream("kernels.ptx").readAllBytes();
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, new String(ptx, StandardCharsets.US_ASCII));
        cuModuleGetFunction(SPIN, module, "spin");
        cuModuleGetFunction(ADD, module, "add");
        switch (args[0]) {
            case "sync-per-launch" -> synchronise();
            case "ignored-error" -> fail();
            case "memory-leak" -> leak();
            case "pageable-copy" -> copyLarge();
            case "tiny-copies" -> copyRows();
            case "tiny-launches" -> addRows();
            case "allocation-in-loop" -> allocate();
            case "compile-in-loop" -> reload(new String(ptx, StandardCharsets.US_ASCII));
            case "round-trip" -> bounce();
            case "small-grid" -> narrow();
            case "page-faults" -> migrate(device);
            case "gc-pauses" -> collect();
            default -> throw new IllegalArgumentException(args[0]);
        }
        cuCtxSynchronize();
    }

    static void synchronise() {
        Pointer time = lasting(20_000);
        for (int i = 0; i < 20_000; i++) {
            cuLaunchKernel(SPIN, WIDE, 1, 1, 32, 1, 1, 0, null, time, null); // sync-per-launch
            if (bad) cuCtxSynchronize();
        }
    }

    /** The fixed twin hears of the error, and tries a block that fits. */
    static void fail() {
        setExceptionsEnabled(!bad);
        try {
            cuLaunchKernel(SPIN, WIDE, 1, 1, 2048, 1, 1, 0, null, lasting(1000), null); // ignored-error
        } catch (jcuda.CudaException tooLarge) {
            spin(1000);
        }
        cuMemcpyDtoH(Pointer.to(new byte[4]), memory(4), 4);
    }

    /** Both keep the buffers that they set up at the start. */
    static void leak() {
        for (int i = 0; i < 30; i++) cuMemAlloc(new CUdeviceptr(), MEGABYTE);
        for (int i = 0; i < 30; i++) {
            CUdeviceptr buffer = new CUdeviceptr();
            cuMemAlloc(buffer, MEGABYTE); // memory-leak
            spin(20_000_000);
            if (!bad) cuMemFree(buffer);
        }
    }

    static void copyLarge() {
        int bytes = 8 * MEGABYTE;
        CUdeviceptr buffer = memory(bytes);
        byte[] array = new byte[bytes];
        Pointer host = bad ? Pointer.to(array) : new Pointer();
        if (!bad) cuMemAllocHost(host, bytes);
        ByteBuffer view = bad ? ByteBuffer.wrap(array) : host.getByteBuffer(0, bytes);
        for (int i = 0; i < 400; i++) {
            for (int at = 0; at < bytes; at += 8) view.putLong(at, i);
            cuMemcpyHtoD(buffer, host, bytes); // pageable-copy
        }
    }

    static void copyRows() {
        int bytes = 500 * 1024, piece = bad ? 1024 : bytes;
        CUdeviceptr buffer = memory(bytes);
        Pointer host = Pointer.to(new byte[bytes]);
        for (int i = 0; i < 60 * (bytes / piece); i++) {
            int offset = i * piece % bytes;
            cuMemcpyHtoD(buffer.withByteOffset(offset), host.withByteOffset(offset), piece); // tiny-copies
        }
    }

    static void addRows() {
        int rows = bad ? 1 : 500, length = rows * 256;
        Pointer data = Pointer.to(memory(length * 4));
        Pointer arguments = Pointer.to(Pointer.to(new int[] {length}), data, data, data);
        for (int i = 0; i < 60_000 / rows; i++) {
            cuLaunchKernel(ADD, rows, 1, 1, 256, 1, 1, 0, null, arguments, null); // tiny-launches
        }
    }

    static void allocate() {
        CUdeviceptr buffer = new CUdeviceptr();
        for (int i = 0; i < 3000; i++) {
            if (bad || i == 0) cuMemAlloc(buffer, 4 * MEGABYTE); // allocation-in-loop
            spin(10_000);
            if (bad) cuMemFree(buffer);
        }
    }

    static void reload(String ptx) {
        for (int i = 0; i < 2000; i++) {
            if (bad) cuModuleLoadData(new CUmodule(), ptx); // compile-in-loop
            if (i % 200 == 0) spin(1000);
        }
    }

    /** The fixed twin copies as much, but the host changes the data each time. */
    static void bounce() {
        int bytes = MEGABYTE / 2;
        CUdeviceptr buffer = memory(bytes);
        byte[] array = new byte[bytes];
        for (int i = 0; i < 3000; i++) {
            cuMemcpyHtoD(buffer, Pointer.to(array), bytes); // round-trip
            cuMemcpyDtoH(Pointer.to(array), buffer, bytes);
            if (!bad) array[bytes / 3]++;
        }
    }

    static void narrow() {
        cuLaunchKernel(SPIN, bad ? 2 : WIDE, 1, 1, 32, 1, 1, 0, null, lasting(500_000_000), null); // small-grid
    }

    static void migrate(CUdevice device) {
        int bytes = 64 * MEGABYTE;
        CUdeviceptr data = new CUdeviceptr();
        cuMemAllocManaged(data, bytes, CUmemAttach_flags.CU_MEM_ATTACH_HOST); // Or JCuda gives no buffer.
        ByteBuffer view = data.getByteBuffer(0, bytes);
        cuStreamAttachMemAsync(null, data, 0, CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL);
        cuCtxSynchronize();
        Pointer each = Pointer.to(data), arguments = Pointer.to(Pointer.to(new int[] {bytes / 4}), each, each, each);
        for (int i = 0; i < 15; i++) {
            for (int page = 0; page < bytes; page += 4096) view.put(page, (byte) 0);
            if (!bad) cuMemPrefetchAsync(data, bytes, device, null);
            cuLaunchKernel(ADD, bytes / 4 / 256, 1, 1, 256, 1, 1, 0, null, arguments, null); // page-faults
            cuCtxSynchronize();
        }
    }

    /** The fixed twin leaves the GPU just as idle, in its own code. */
    static void collect() {
        Object[] live = new Object[1_000_000];
        for (int i = 0; i < live.length; i++) live[i] = new int[1];
        for (int i = 0; i < 10; i++) {
            cuLaunchKernel(SPIN, WIDE, 1, 1, 32, 1, 1, 0, null, lasting(10_000), null); // gc-pauses
            cuCtxSynchronize();
            if (bad) System.gc();
            else LockSupport.parkNanos(20_000_000);
        }
        java.lang.ref.Reference.reachabilityFence(live);
    }

    static void spin(long nanoseconds) {
        cuLaunchKernel(SPIN, WIDE, 1, 1, 32, 1, 1, 0, null, lasting(nanoseconds), null);
    }

    static Pointer lasting(long nanoseconds) {
        return Pointer.to(Pointer.to(new long[] {nanoseconds}));
    }

    static CUdeviceptr memory(int bytes) {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, bytes);
        return memory;
    }
}
