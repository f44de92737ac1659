package sites;

import static org.jocl.CL.*;

import org.jocl.*;

/** On the first OpenCL device: an allocation, a copy, a launch and a synchronisation. */
public class OpenCL {
    @SuppressWarnings("deprecation") // The queue of OpenCL 1.2.
    public static void main(String[] args) {
        setExceptionsEnabled(true);
        cl_platform_id[] platform = new cl_platform_id[1];
        clGetPlatformIDs(1, platform, null);
        cl_device_id[] device = new cl_device_id[1];
        clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ALL, 1, device, null);
        cl_context context = clCreateContext(null, 1, device, null, null, null);
        cl_command_queue queue = clCreateCommandQueue(context, device[0], 0, null);
        cl_program program = clCreateProgramWithSource(context, 1, new String[] {"kernel void idle() {}"}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        cl_kernel idle = clCreateKernel(program, "idle", null);

        cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, null, null); // at: cl-allocation
        clEnqueueWriteBuffer(queue, memory, true, 0, 64, Pointer.to(new byte[64]), 0, null, null); // at: cl-copy
        clEnqueueNDRangeKernel(queue, idle, 1, null, new long[] {1}, null, 0, null, null); // at: cl-launch
        clFinish(queue); // at: cl-synchronisation
    }
}
