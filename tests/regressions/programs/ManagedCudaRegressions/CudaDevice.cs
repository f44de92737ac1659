// ManagedCudaRegressions CudaChanges|CudaRaces ARGUMENT..., which take the arguments of the Java programs.

/// <summary>The first GPU. Nothing here submits work, so each command has its caller's line.</summary>
static class CudaDevice
{
    // A buffer has Count ints. A rectangle sees it as Rows rows of Pitch bytes.
    public const int Count = 1024, Bytes = 4 * Count, HalfBytes = Bytes / 2, QuarterBytes = Bytes / 4, Rows = 8, Pitch = 512;
    public const int Block = 256, Grid = Count / Block;
    public const CUStreamFlags NonBlocking = CUStreamFlags.NonBlocking;

    public static CudaContext Context = null!;

    static void Main(string[] args)
    {
        Context = new CudaContext(deviceId: 0);
        if (args[0] == nameof(CudaChanges)) CudaChanges.Run(args[1]);
        else if (args.Length == 2) new CudaRaces().Correct(args[1]);
        else new CudaRaces().Race(args[1], args[2] == "ordered");
        Console.WriteLine("DONE");
    }

    public static void Check(CUResult result)
    {
        if (result != CUResult.Success) throw new CudaException(result);
    }

    public static byte[] Ptx(string operation = "xor.b32")
    {
        using var text = new StreamReader(typeof(CudaDevice).Assembly.GetManifestResourceStream("kernels.ptx")!);
        return System.Text.Encoding.UTF8.GetBytes(text.ReadToEnd().Replace("xor.b32", operation));
    }

    public static CudaKernel Kernel(CUmodule module, string name, int grid = Grid) =>
        new(name, module) { GridDimensions = grid, BlockDimensions = Block };

    public static CUdeviceptr At(this CudaDeviceVariable<int> memory, int offset = 0) => memory.DevicePointer + offset;

    public static CudaEvent Record(CudaStream stream)
    {
        var recorded = new CudaEvent(CUEventFlags.DisableTiming);
        recorded.Record(stream.Stream);
        return recorded;
    }

    public static CUDAMemCpy2D Rectangle(CUdeviceptr to, CUdeviceptr from, int x, int width, int height, int pitch) => new()
    {
        dstMemoryType = CUMemoryType.Device, dstDevice = to, dstXInBytes = x, dstPitch = pitch,
        srcMemoryType = CUMemoryType.Device, srcDevice = from, srcXInBytes = x, srcPitch = pitch,
        WidthInBytes = width, Height = height,
    };

    public static CudaMemsetNodeParams Filling(CudaDeviceVariable<int> memory, uint value) =>
        new() { dst = memory.DevicePointer, value = value, elementSize = 4, width = Count, height = 1 };

    // managedCuda's classes cannot capture a stream.
    public static void BeginCapture(CudaStream stream) => Check(cuStreamBeginCapture(stream.Stream, CUstreamCaptureMode.Global));

    public static CUgraphExec EndCapture(CudaStream stream)
    {
        (CUgraph graph, CUgraphExec executable) = (new(), new());
        Check(cuStreamEndCapture(stream.Stream, ref graph));
        Check(cuGraphInstantiate(ref executable, graph, default));
        return executable;
    }

    /// <summary>Returns when a new thread has run the task.</summary>
    public static void OnAnotherThread(Action task)
    {
        var thread = new Thread(() =>
        {
            Context.SetCurrent();
            task();
        });
        thread.Start();
        thread.Join();
    }
}
