import static org.jocl.CL.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jocl.*;

final class OpenCLDevice implements Device {
    private final cl_device_id device = choose();
    private final cl_context context;
    private final cl_program program;
    private final cl_mem result;

    OpenCLDevice() throws IOException {
        setExceptionsEnabled(true);
        context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
        try (var source = OpenCLDevice.class.getResourceAsStream("spin.cl")) {
            String[] text = {new String(source.readAllBytes(), StandardCharsets.US_ASCII)};
            program = clCreateProgramWithSource(context, 1, text, null, null);
        }
        clBuildProgram(program, 0, null, null, null, null);
        result = clCreateBuffer(context, CL_MEM_WRITE_ONLY, Sizeof.cl_uint, null, null);
    }

    /** A GPU if there is one, or else any device. */
    private static cl_device_id choose() {
        int[] count = {0};
        clGetPlatformIDs(0, null, count);
        cl_platform_id[] platforms = new cl_platform_id[count[0]];
        clGetPlatformIDs(platforms.length, platforms, null);
        cl_device_id[] found = new cl_device_id[1];
        for (long type : new long[] {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
            for (cl_platform_id platform : platforms) {
                if (clGetDeviceIDs(platform, type, 1, found, null) == CL_SUCCESS) return found[0];
            }
        }
        throw new IllegalStateException("no OpenCL device");
    }

    @SuppressWarnings("deprecation") // The call that OpenCL 1.2 has, and that most programs make.
    public Queue newQueue() {
        cl_command_queue queue = clCreateCommandQueue(context, device, 0, null);
        cl_kernel spin = clCreateKernel(program, "spin", null);
        clSetKernelArg(spin, 1, Sizeof.cl_mem, Pointer.to(result));
        return new Queue() {
            public void spin(long nanoseconds, int width) {
                long[] size = {width};
                clSetKernelArg(spin, 0, Sizeof.cl_long, Pointer.to(new long[] {nanoseconds}));
                clEnqueueNDRangeKernel(queue, spin, 1, null, size, size, 0, null, null);
            }

            public void finish() {
                clFinish(queue);
            }

            public void release() {
                clReleaseKernel(spin);
                clReleaseCommandQueue(queue);
            }
        };
    }

    public void release() {
        clReleaseMemObject(result);
        clReleaseProgram(program);
        clReleaseContext(context);
    }
}
