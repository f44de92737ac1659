import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import org.jocl.*;

/** The first GPU, or else any OpenCL device. Nothing here enqueues, so each command has its caller's line. */
class OpenCLDevice extends Scenario {
    static final cl_device_id DEVICE = choose();

    static {
        setExceptionsEnabled(true);
    }

    static final cl_context CONTEXT = clCreateContext(null, 1, new cl_device_id[] {DEVICE}, null, null, null);
    static final long[] ALL = {COUNT}, HALF_OF_THEM = {COUNT / 2}, QUARTER_OF_THEM = {COUNT / 4};
    static final long OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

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

    static cl_program build() {
        cl_program program = clCreateProgramWithSource(CONTEXT, 1, new String[] {resource("kernels.cl")}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        return program;
    }

    /** JOCL takes a value of 0 for the end of the list, and the driver would then read past its copy. */
    static cl_queue_properties flags(long flags) {
        if (flags == 0) return null;
        cl_queue_properties properties = new cl_queue_properties();
        properties.addProperty(CL_QUEUE_PROPERTIES, flags);
        return properties;
    }

    /** Sets the arguments, each a buffer or an int. */
    static cl_kernel with(cl_kernel kernel, Object... arguments) {
        for (int i = 0; i < arguments.length; i++)
            if (arguments[i] instanceof cl_mem buffer) clSetKernelArg(kernel, i, Sizeof.cl_mem, Pointer.to(buffer));
            else clSetKernelArg(kernel, i, Sizeof.cl_int, ints((Integer) arguments[i]));
        return kernel;
    }

    /** JOCL needs direct memory for a copy that does not block. */
    static Pointer direct() {
        return Pointer.to(ByteBuffer.allocateDirect(BYTES));
    }

    static Pointer ints(int... values) {
        return Pointer.to(values);
    }

    static long[] xyz(long x, long y, long z) {
        return new long[] {x, y, z};
    }

    static cl_event[] list(cl_event... events) {
        return events;
    }
}
