// Adds two vectors with JOCL, on the first GPU or else on any OpenCL device. It asks for no events or profiling.
// 1 launch of `add`; 2 HtoD copies and 1 DtoH copy, of 400,000 bytes each.

import static org.jocl.CL.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.jocl.*;

public class JOCLVectorAdd {
    static final int LENGTH = 100_000, BYTES = LENGTH * Sizeof.cl_float;

    public static void main(String[] args) throws IOException {
        float[] a = new float[LENGTH], b = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            a[i] = i + 1;
            b[i] = 2 * i;
        }

        cl_device_id device = chooseDevice();
        setExceptionsEnabled(true);
        cl_context context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
        cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, null, null);
        float[] sum = add(context, queue, a, b);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);

        boolean passed = IntStream.range(0, LENGTH).allMatch(i -> sum[i] == a[i] + b[i]);
        System.out.println(passed ? "PASSED" : "FAILED");
        System.exit(passed ? 0 : 1);
    }

    static float[] add(cl_context context, cl_command_queue queue, float[] a, float[] b) throws IOException {
        cl_kernel add = kernel(context, "add");
        cl_mem[] buffers = new cl_mem[3];
        for (int i = 0; i < buffers.length; i++) {
            buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, null, null);
            clSetKernelArg(add, i, Sizeof.cl_mem, Pointer.to(buffers[i]));
        }
        clEnqueueWriteBuffer(queue, buffers[0], CL_TRUE, 0, BYTES, Pointer.to(a), 0, null, null);
        clEnqueueWriteBuffer(queue, buffers[1], CL_TRUE, 0, BYTES, Pointer.to(b), 0, null, null);

        clEnqueueNDRangeKernel(queue, add, 1, null, new long[] {LENGTH}, null, 0, null, null);

        float[] sum = new float[LENGTH];
        clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, BYTES, Pointer.to(sum), 0, null, null);
        for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
        clReleaseKernel(add);
        return sum;
    }

    static cl_device_id chooseDevice() {
        int[] count = {0};
        cl_platform_id[] platforms = new cl_platform_id[16];
        clGetPlatformIDs(platforms.length, platforms, count);
        cl_device_id[] device = new cl_device_id[1];
        for (long type : new long[] {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
            for (int i = 0; i < Math.min(count[0], platforms.length); i++) {
                if (clGetDeviceIDs(platforms[i], type, 1, device, null) == CL_SUCCESS) return device[0];
            }
        }
        throw new IllegalStateException("This machine has no OpenCL device.");
    }

    static cl_kernel kernel(cl_context context, String name) throws IOException {
        try (var file = JOCLVectorAdd.class.getResourceAsStream("kernels.cl")) {
            String[] source = {new String(file.readAllBytes(), StandardCharsets.US_ASCII)};
            cl_program program = clCreateProgramWithSource(context, 1, source, null, null);
            clBuildProgram(program, 0, null, null, null, null);
            cl_kernel kernel = clCreateKernel(program, name, null);
            clReleaseProgram(program);
            return kernel;
        }
    }
}
