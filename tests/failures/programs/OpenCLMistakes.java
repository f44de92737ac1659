// OpenCLMistakes SOURCE MISTAKE. A comment marks each line that an account must name, as in OpenCLMistakes.cs.
import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.jocl.*;

public class OpenCLMistakes {
    static final long[] one = {1};
    static String source;
    static cl_context context;
    static cl_command_queue queue;
    static cl_program program;
    static cl_kernel store;
    static cl_mem data;

    @SuppressWarnings("deprecation")
    public static void main(String[] args) throws Exception {
        cl_device_id device = choose();
        context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
        queue = clCreateCommandQueue(context, device, 0, null);
        source = Files.readString(Path.of(args[0]));
        program = clCreateProgramWithSource(context, 1, new String[] {source}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        data = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, null, null); // data
        store = kernel("store");
        work();
        clFinish(queue);
        make(args[1]);
    }

    static cl_device_id choose() {
        int[] count = {0};
        cl_platform_id[] platforms = new cl_platform_id[8];
        clGetPlatformIDs(platforms.length, platforms, count);
        cl_device_id[] found = new cl_device_id[1];
        for (long type : new long[] {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
            for (int i = 0; i < count[0]; i++) {
                if (clGetDeviceIDs(platforms[i], type, 1, found, null) == CL_SUCCESS) return found[0];
            }
        }
        throw new IllegalStateException("no OpenCL device");
    }

    static cl_kernel kernel(String name) {
        cl_kernel made = clCreateKernel(program, name, null); // kernel
        if (made != null) clSetKernelArg(made, 0, Sizeof.cl_mem, Pointer.to(data));
        return made;
    }

    static void work() {
        clEnqueueNDRangeKernel(queue, store, 1, null, one, null, 0, null, null); // work
    }

    static void make(String mistake) throws Exception {
        switch (mistake) {
            case "none" -> clGetContextInfo(context, 9999, 0, null, null);
            case "release-twice" -> {
                cl_kernel spare = kernel("store");
                clReleaseKernel(spare); // released
                clReleaseKernel(spare); // released again
            }
            case "context-twice" -> {
                clReleaseContext(context); // released context
                clReleaseContext(context); // released context again
            }
            case "indivisible" -> clEnqueueNDRangeKernel(queue, store, 1, null, new long[] {1000}, new long[] {64}, 0, null, null); // indivisible
            case "block" -> clEnqueueNDRangeKernel(queue, store, 2, null, new long[] {256, 256}, new long[] {256, 256}, 0, null, null); // block
            case "local" -> {
                cl_kernel tiled = kernel("tiled");
                clSetKernelArg(tiled, 1, 100_000, null);
                clEnqueueNDRangeKernel(queue, tiled, 1, null, one, one, 0, null, null); // local
            }
            case "unset" -> clEnqueueNDRangeKernel(queue, kernel("tiled"), 1, null, one, null, 0, null, null); // unset
            case "misspelt" -> {
                if (kernel("stroe") == null) System.exit(1);
            }
            case "misspelt-and-closed" -> misspellAndClose();
            case "got-over" -> {
                if (kernel("stroe") == null) work();
                close();
                System.exit(1);
            }
            case "no-accelerator" -> {
                cl_platform_id[] platform = new cl_platform_id[1];
                clGetPlatformIDs(1, platform, null);
                System.exit(clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ACCELERATOR, 0, null, new int[1]) == 0 ? 0 : 1); // accelerator
            }
            case "unset-again" -> {
                clReleaseKernel(scale(4, 16, 4));
                launch(scale(4, 0, 0));
            }
            case "double-for-float" -> launch(scale(8, 16, 4));
            case "short-handle" -> clSetKernelArg(store, 0, 4, Pointer.to(new int[1])); // short handle
            case "built-with-options" -> {
                program = clCreateProgramWithSource(context, 1, new String[] {source}, null, null);
                clBuildProgram(program, 0, null, "-cl-mad-enable", null, null);
                launch(scale(4, 16, 8));
            }
            case "values" -> {
                cl_kernel scale = scale(4, 16, 4), tiled = kernel("tiled");
                clSetKernelArg(scale, 1, 4, Pointer.to(new float[] {2.5f}));
                clSetKernelArg(scale, 3, 4, Pointer.to(new int[] {-7}));
                clEnqueueNDRangeKernel(queue, scale, 1, one, one, null, 0, null, null);
                clSetKernelArg(tiled, 1, 64, null);
                launch(tiled);
            }
            case "named-thread" -> new Thread(OpenCLMistakes::work, "Gr\u00f6\u00dfe of a worker with a long name").start();
            case "long-copy" -> clEnqueueWriteBuffer(queue, data, true, 0, 16_384, Pointer.to(new float[4096]), 0, null, null); // long copy
            case "huge" -> {
                cl_mem huge = clCreateBuffer(context, CL_MEM_READ_WRITE, 4_000_000_000_000L, null, null); // huge
                if (huge != null) clEnqueueWriteBuffer(queue, huge, true, 0, 4, Pointer.to(new float[1]), 0, null, null); // first use
            }
            case "overrun" -> {
                clEnqueueNDRangeKernel(queue, kernel("overrun"), 1, null, one, null, 0, null, null); // faulty
                clFinish(queue); // reporter
            }
            case "endless" -> {
                clReleaseEvent(clCreateUserEvent(context, null));
                clEnqueueNDRangeKernel(queue, kernel("forever"), 1, null, one, null, 0, null, null); // endless
                Stuck.announce();
                clFinish(queue); // wait
            }
            case "user-event" -> {
                cl_event[] gate = {clCreateUserEvent(context, null)}; // gate
                clEnqueueNDRangeKernel(queue, store, 1, null, one, null, 1, gate, null); // gated
                Stuck.announce();
                clFinish(queue);
            }
            case "many-references" -> {
                for (int i = 0; i < 100_000; i++) {
                    clRetainContext(context);
                    clReleaseContext(context);
                }
                clReleaseContext(context); // let go
                clCreateBuffer(context, CL_MEM_READ_WRITE, 0, null, null); // empty
                clReleaseContext(context); // let go again
                clRetainContext(context);
            }
            case "cancel" -> {
                cl_event[] gate = {clCreateUserEvent(context, null)};
                clEnqueueNDRangeKernel(queue, store, 1, null, one, null, 1, gate, null);
                clSetUserEventStatus(gate[0], -1); // cancel
                clFinish(queue);
            }
            case "last-query" -> System.exit(clGetContextInfo(context, 0x9999, 0, null, null) == 0 ? 0 : 1); // query
            case "latch" -> new CountDownLatch(1).await(); // latch
            case "lend-array" -> lend(Pointer.to(new float[1024]));
            case "lend-pinned" -> lend(Pointer.to(ByteBuffer.allocateDirect(4096)));
            case "events" -> {
                for (int i = 0; i < 200; i++) clEnqueueNDRangeKernel(queue, store, 1, null, one, null, 0, null, new cl_event()); // event
            }
            default -> throw new IllegalArgumentException(mistake);
        }
    }

    /** Sets its arguments from 1 on, with these sizes. A size of 0 leaves one out. */
    static cl_kernel scale(int... sizes) {
        cl_kernel made = kernel("scale");
        for (int i = 0; i < sizes.length; i++) {
            if (sizes[i] > 0) clSetKernelArg(made, i + 1, sizes[i], Pointer.to(new byte[16])); // set
        }
        return made;
    }

    static void launch(cl_kernel kernel) {
        clEnqueueNDRangeKernel(queue, kernel, 1, null, one, null, 0, null, null); // launch
    }

    static void close() {
        clFinish(queue);
        clReleaseKernel(store);
        clReleaseMemObject(data);
        clReleaseProgram(program);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

    @SuppressWarnings("try")
    static void misspellAndClose() throws Exception {
        setExceptionsEnabled(true);
        try (AutoCloseable session = OpenCLMistakes::close) {
            kernel("stroe");
        }
    }

    static Pointer lent;

    static void lend(Pointer memory) {
        lent = memory;
        clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, 4096, memory, null); // loan
        System.gc();
        work();
    }
}
