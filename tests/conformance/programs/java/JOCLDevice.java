package conformance;

import static org.jocl.CL.*;

import org.jocl.*;

/** The first GPU, or else any OpenCL device, and its memory. The end of the process frees everything. */
final class JOCLDevice {
    private static final cl_device_id DEVICE = choose();

    static {
        setExceptionsEnabled(true);
    }

    static final cl_context CONTEXT = clCreateContext(null, 1, new cl_device_id[] {DEVICE}, null, null, null);
    static final cl_command_queue QUEUE = newQueue();

    private static cl_device_id choose() {
        int[] count = {0};
        clGetPlatformIDs(0, null, count);
        cl_platform_id[] platforms = new cl_platform_id[count[0]];
        clGetPlatformIDs(platforms.length, platforms, null);
        cl_device_id[] device = new cl_device_id[1];
        for (long type : new long[] {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL})
            for (cl_platform_id platform : platforms)
                if (clGetDeviceIDs(platform, type, 1, device, null) == CL_SUCCESS) return device[0];
        throw new IllegalStateException("This machine has no OpenCL device.");
    }

    static cl_command_queue newQueue() {
        return clCreateCommandQueueWithProperties(CONTEXT, DEVICE, null, null);
    }

    static cl_kernel kernel(String name) {
        cl_program program = clCreateProgramWithSource(CONTEXT, 1, new String[] {Kernels.text("cl")}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        return clCreateKernel(program, name, null);
    }

    static cl_mem allocate() {
        return clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, Vectors.BYTES, null, null);
    }

    static cl_mem upload(float[] values) {
        cl_mem buffer = allocate();
        clEnqueueWriteBuffer(QUEUE, buffer, true, 0, Vectors.BYTES, Pointer.to(values), 0, null, null);
        return buffer;
    }

    static float[] download(cl_mem buffer) {
        float[] values = new float[Vectors.COUNT];
        clEnqueueReadBuffer(QUEUE, buffer, true, 0, Vectors.BYTES, Pointer.to(values), 0, null, null);
        return values;
    }
}
