using static OpenCL;
using static Vectors;

/// <summary>The first GPU, or else any OpenCL device, and its memory. The end of the process frees everything.</summary>
static unsafe class Device
{
    static readonly nint Chosen = ChooseDevice();
    public static readonly nint Context = Check(clCreateContext(null, 1, Chosen, 0, 0, out int status), status);
    public static readonly nint Queue = NewQueue();

    record struct Range(int Count, long First);

    public static nint NewQueue() => Check(clCreateCommandQueue(Context, Chosen, 0, out int status), status);

    public static nint Allocate() => Check(clCreateBuffer(Context, MemReadWrite, Bytes, null, out int status), status);

    public static nint Upload(float[] values)
    {
        nint buffer = Allocate();
        Check(clEnqueueWriteBuffer(Queue, buffer, blocking: true, 0, Bytes, values, 0, null, null));
        return buffer;
    }

    public static float[] Download(nint buffer)
    {
        var values = new float[Count];
        Check(clEnqueueReadBuffer(Queue, buffer, blocking: true, 0, Bytes, values, 0, null, null));
        return values;
    }

    public static void Set<T>(nint kernel, uint index, T value) where T : unmanaged =>
        Check(clSetKernelArg(kernel, index, (nuint)sizeof(T), &value));

    /// <summary>The kernel `add`, with its arguments set.</summary>
    public static nint Add(int count, nint a, nint b, nint sum)
    {
        nint add = LoadKernel(Context, "add");
        Set(add, 0, count);
        Set(add, 1, a);
        Set(add, 2, b);
        Set(add, 3, sum);
        return add;
    }

    /// <summary>The kernel `scale`, with its arguments set.</summary>
    public static nint Scale(nint values)
    {
        nint scale = LoadKernel(Context, "scale");
        Set(scale, 0, (sbyte)-1);
        Set(scale, 1, values);
        Set(scale, 2, new Range(Block, 66));
        Set(scale, 3, (short)7);
        Set(scale, 4, 1.5);
        Check(clSetKernelArg(scale, 5, Block * sizeof(float), null));
        return scale;
    }
}
