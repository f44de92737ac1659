// The CUDA scenarios through managedCuda: ManagedCudaScenarios SCENARIO
// Destroying the context frees all that a scenario made.

using ManagedCuda;
using ManagedCuda.BasicTypes;
using ManagedCuda.VectorTypes;
using static Vectors;

class Scenarios(CudaContext context)
{
    record struct Range(int Count, CUdeviceptr Values, long First);

    static void Main(string[] args)
    {
        using var context = new CudaContext(deviceId: 0);
        var scenarios = new Scenarios(context);
        bool passed = args[0] switch
        {
            "vector-add" => scenarios.VectorAdd(),
            "arguments" => scenarios.Arguments(),
            "streams" => scenarios.Streams(),
            "pinned-copies" => PinnedCopies(),
            "pitched-copies" => PitchedCopies(),
            "texture" => scenarios.Texture(),
            "graph" => scenarios.Graph(fillByVariable: false),
            "graph-fill-by-variable" => scenarios.Graph(fillByVariable: true),
            "refused-launch" => scenarios.RefusedLaunch(),
            _ => throw new ArgumentException(args[0]),
        };
        Console.WriteLine(passed ? "PASSED" : "FAILED");
    }

    CudaKernel Kernel(string name, dim3 grid, dim3 block)
    {
        using Stream ptx = typeof(Scenarios).Assembly.GetManifestResourceStream("kernels.ptx")!;
        CudaKernel kernel = context.LoadKernelPTX(ptx, name);
        (kernel.GridDimensions, kernel.BlockDimensions) = (grid, block);
        return kernel;
    }

    static CudaPageLockedHostMemory<float> Pin(float[] values)
    {
        var pinned = new CudaPageLockedHostMemory<float>(values.Length);
        for (int i = 0; i < values.Length; i++) pinned[i] = values[i];
        return pinned;
    }

    // managedCuda copies between an array and a device variable as it converts one to the other.
    static bool Holds(float[] downloaded, float[] expected) => downloaded.SequenceEqual(expected);

    // By index, because the enumerator of pinned memory yields nothing in a 64-bit process.
    static bool Holds(CudaPageLockedHostMemory<float> pinned, float[] expected) =>
        Enumerable.Range(0, expected.Length).All(i => pinned[i] == expected[i]);

    // Run would also wait for the context before each launch, and for an event after it.
    bool VectorAdd()
    {
        CudaDeviceVariable<float> a = A, b = B, sum = new(Count);
        Kernel("add", Count / Block, Block).RunAsync(CUstream.NullStream, Count, a.DevicePointer, b.DevicePointer, sum.DevicePointer);
        return Holds(sum, Vector(i => A[i] + B[i]));
    }

    bool Arguments()
    {
        CudaDeviceVariable<float> values = A;
        var range = new Range(Block, values.DevicePointer + 64 * sizeof(float), 2);
        Kernel("scale", 1, Block).RunAsync(CUstream.NullStream, (sbyte)-1, range, (short)7, 1.5, 42);
        return Holds(values, Scaled);
    }

    bool Streams()
    {
        List<(CudaStream Stream, CudaPageLockedHostMemory<float> Host)> queued = [];
        foreach (int count in new[] { Count, Count / 2 })
        {
            var stream = new CudaStream(CUStreamFlags.NonBlocking);
            var host = Pin(A[..count]);
            CudaDeviceVariable<float> a = new(count), sum = new(count);
            host.AsyncCopyToDevice(a, stream.Stream);
            Kernel("add", count / Block, Block)
                .RunAsync(stream.Stream, count, a.DevicePointer, a.DevicePointer, sum.DevicePointer);
            host.AsyncCopyFromDevice(sum, stream.Stream);
            queued.Add((stream, host));
        }
        queued.ForEach(each => each.Stream.Synchronize());
        return queued.All(each => Holds(each.Host, Doubled[..(int)each.Host.Size]));
    }

    static bool PinnedCopies()
    {
        CudaPageLockedHostMemory<float> source = Pin(A), target = Pin(B);
        CudaDeviceVariable<float> first = new(Count), second = new(Count);
        source.SynchronCopyToDevice(first);
        second.CopyToDevice(first);
        target.SynchronCopyToHost(second);
        return Holds(target, A);
    }

    static bool PitchedCopies()
    {
        float[] rows = A[..1000], back = new float[1000];
        var memory = new CudaPitchedDeviceVariable<float>(100, 10);
        memory.CopyToDevice(rows);
        memory.CopyToHost(back);
        return memory.Pitch > 400 && back.SequenceEqual(rows);
    }

    bool Texture()
    {
        var array = new CudaArray2D(CUArrayFormat.Float, Width, Height, CudaArray2DNumChannels.One);
        var back = new float[Count];
        array.CopyFromHostToThis(A);
        array.CopyFromThisToHost(back);

        var sampling = new CudaTextureDescriptor(CUAddressMode.Wrap, CUFilterMode.Point, CUTexRefSetFlags.None);
        var texture = new CudaTexObject(new CudaResourceDesc(array), sampling);
        var result = new CudaDeviceVariable<float>(Count);
        Kernel("transpose", new dim3(Width / Tile, Height / Tile), new dim3(Tile, Tile))
            .RunAsync(CUstream.NullStream, texture.TexObject, Width, Height, result.DevicePointer);
        return back.SequenceEqual(A) && Holds(result, Transposed);
    }

    // managedCuda's classes cannot capture a stream, so this builds the graph node by node.
    unsafe bool Graph(bool fillByVariable)
    {
        // Given a variable, AddMemsetNode takes its bytes for its elements. `room` absorbs the overrun.
        CudaDeviceVariable<float> sum = A, room = new(fillByVariable ? Count * sizeof(float) : Count);
        CudaDeviceVariable<float> ones = new(room.DevicePointer, (SizeT)Bytes);
        uint one = BitConverter.SingleToUInt32Bits(1);
        var memset = new CudaMemsetNodeParams
        {
            dst = ones.DevicePointer, value = one, elementSize = sizeof(float), width = Count, height = 1,
        };
        var graph = new CudaGraph();
        CUgraphNode fill = fillByVariable
            ? graph.AddMemsetNode(null, ones, one, context)
            : graph.AddMemsetNode(null, memset, context);
        (int count, CUdeviceptr from, CUdeviceptr to) = (Count, ones.DevicePointer, sum.DevicePointer);
        void** arguments = stackalloc void*[] { &count, &from, &to, &to };
        graph.AddKernelNode([fill], Kernel("add", Count / Block, Block), (nint)arguments, 0);

        CudaGraphExec executable = graph.Instantiate(default(CUgraphInstantiate_flags));
        var stream = new CudaStream();
        for (int i = 0; i < 3; i++) executable.Launch(stream);
        stream.Synchronize();
        return Holds(sum, Vector(i => A[i] + 3));
    }

    bool RefusedLaunch()
    {
        CudaDeviceVariable<float> a = A;
        CudaKernel add = Kernel("add", Count / Block, 2048);
        object[] arguments = [Count, a.DevicePointer, a.DevicePointer, a.DevicePointer];
        try
        {
            add.RunAsync(CUstream.NullStream, arguments);
            return false;
        }
        catch (CudaException refusal)
        {
            add.BlockDimensions = Block;
            add.RunAsync(CUstream.NullStream, arguments);
            return refusal.CudaError == CUResult.ErrorInvalidValue && Holds(a, Doubled);
        }
    }
}
