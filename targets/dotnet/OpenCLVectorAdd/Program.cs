// Adds two vectors through P/Invoke of OpenCL, on the first GPU or else on any device. It asks for no events or
// profiling. 1 launch of `add`; 2 copies to the device and 1 back, of 200,000 bytes each.

using static OpenCL;

static unsafe class Program
{
    const int Count = 50_000;
    const uint Bytes = Count * sizeof(float);

    static int Main()
    {
        float[] a = Enumerable.Range(0, Count).Select(i => (float)i).ToArray();
        float[] b = a.Select(value => 2 * value + 1).ToArray();

        nint device = ChooseDevice();
        nint context = Check(clCreateContext(null, 1, device, 0, 0, out int status), status);
        nint queue = Check(clCreateCommandQueue(context, device, 0, out status), status);
        float[] sum = AddOnDevice(context, queue, a, b);
        Check(clReleaseCommandQueue(queue));
        Check(clReleaseContext(context));

        bool passed = sum.SequenceEqual(a.Zip(b, (x, y) => x + y));
        Console.WriteLine(passed ? "PASSED" : "FAILED");
        return passed ? 0 : 1;
    }

    static float[] AddOnDevice(nint context, nint queue, float[] a, float[] b)
    {
        nint add = LoadKernel(context, "add");
        var buffers = new nint[3];
        for (uint i = 0; i < buffers.Length; i++)
        {
            nint buffer = buffers[i] = Check(clCreateBuffer(context, MemReadWrite, Bytes, null, out int status), status);
            Check(clSetKernelArg(add, i, (nuint)sizeof(nint), &buffer));
        }
        Check(clEnqueueWriteBuffer(queue, buffers[0], blocking: true, 0, Bytes, a, 0, null, null));
        Check(clEnqueueWriteBuffer(queue, buffers[1], blocking: true, 0, Bytes, b, 0, null, null));

        Check(clEnqueueNDRangeKernel(queue, add, 1, null, [Count], null, 0, null, null));

        var sum = new float[Count];
        Check(clEnqueueReadBuffer(queue, buffers[2], blocking: true, 0, Bytes, sum, 0, null, null));
        foreach (nint buffer in buffers) Check(clReleaseMemObject(buffer));
        Check(clReleaseKernel(add));
        return sum;
    }
}
