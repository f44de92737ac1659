using static OpenCL;

static unsafe class OpenCLHabits
{
    const uint Count = 128 * 1024, Bytes = Count * sizeof(float);
    static readonly float[] Data = new float[Count];
    static nint context, queue;

    public static void Run(string code, bool bad)
    {
        nint device = ChooseDevice();
        context = Check(clCreateContext(null, 1, device, 0, 0, out int status), status);
        queue = Check(clCreateCommandQueue(context, device, 0, out status), status);
        Action<nint, bool> habit = code switch
        {
            "ignored-error" => Overrun,
            "memory-leak" => Leak,
            "tiny-copies" => CopyRows,
            "build" => Build,
            _ => throw new ArgumentException(code),
        };
        habit(Check(clCreateBuffer(context, MemReadWrite, Bytes, null, out status), status), bad);
        Check(clFinish(queue));
    }

    static void Overrun(nint buffer, bool bad)
    {
        clEnqueueWriteBuffer(queue, buffer, true, bad ? 4u : 0, Bytes, Data, 0, null, null); // ignored-error
        Check(clEnqueueReadBuffer(queue, buffer, true, 0, Bytes, Data, 0, null, null));
    }

    static void Leak(nint _, bool bad)
    {
        nint add = LoadKernel(context, "add");
        for (int i = 0; i < 25; i++)
        {
            nint buffer = clCreateBuffer(context, MemReadWrite, Bytes, null, out int status); // memory-leak
            Add(add, Check(buffer, status));
            if (!bad) Check(clReleaseMemObject(buffer));
        }
    }

    static void CopyRows(nint buffer, bool bad)
    {
        uint piece = bad ? 1024 : Bytes;
        for (uint i = 0; i < 40 * (Bytes / piece); i++)
            Check(clEnqueueWriteBuffer(queue, buffer, true, i * piece % Bytes, piece, Data, 0, null, null)); // tiny-copies
    }

    /// <summary>Builds its program between two pieces of work.</summary>
    static void Build(nint buffer, bool _)
    {
        Check(clEnqueueWriteBuffer(queue, buffer, true, 0, Bytes, Data, 0, null, null));
        Add(LoadKernel(context, "add"), buffer);
    }

    static void Add(nint add, nint buffer)
    {
        for (uint i = 0; i < 3; i++) Check(clSetKernelArg(add, i, (nuint)sizeof(nint), &buffer));
        Check(clEnqueueNDRangeKernel(queue, add, 1, null, [Count], null, 0, null, null));
    }
}
