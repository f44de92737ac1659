using static OpenCL;

sealed unsafe class OpenCLDevice : IDevice
{
    readonly nint device = ChooseDevice(), context, result;

    public OpenCLDevice()
    {
        context = Check(clCreateContext(null, 1, device, 0, 0, out int status), status);
        result = Check(clCreateBuffer(context, MemReadWrite, sizeof(uint), null, out status), status);
    }

    public IQueue NewQueue()
    {
        nint queue = Check(clCreateCommandQueue(context, device, 0, out int status), status);
        nint spin = LoadKernel(context, "spin"), buffer = result;
        Check(clSetKernelArg(spin, 1, (nuint)sizeof(nint), &buffer));
        return new Queue(queue, spin);
    }

    public void Release()
    {
        Check(clReleaseMemObject(result));
        Check(clReleaseContext(context));
    }

    sealed class Queue(nint queue, nint spin) : IQueue
    {
        public void Spin(long nanoseconds, uint width)
        {
            Check(clSetKernelArg(spin, 0, sizeof(long), &nanoseconds));
            Check(clEnqueueNDRangeKernel(queue, spin, 1, null, [width], [width], 0, null, null));
        }

        public void Finish() => Check(clFinish(queue));

        public void Release()
        {
            Check(clReleaseKernel(spin));
            Check(clReleaseCommandQueue(queue));
        }
    }
}
