// Habits cuda|opencl CODE bad|fixed: breaks one rule of advice through P/Invoke, or does the same job properly.
// A comment marks each line that a test expects to be named.

using static Cuda;

static unsafe class CudaHabits
{
    static void Main(string[] args)
    {
        Action<string, bool> run = args[0] == "cuda" ? Run : OpenCLHabits.Run;
        run(args[1], args[2] == "bad");
    }

    static void Run(string code, bool bad)
    {
        Check(cuInit(0));
        Check(cuDeviceGet(out int device, 0));
        Check(cuCtxCreate_v2(out _, 0, device));
        Action<nint, bool> habit = code switch
        {
            "sync-per-launch" => Synchronise,
            "gc-pauses" => Collect,
            _ => throw new ArgumentException(code),
        };
        habit(LoadKernel("spin"), bad);
        Check(cuCtxSynchronize());
    }

    static void Synchronise(nint spin, bool bad)
    {
        long nanoseconds = 20_000;
        void* argument = &nanoseconds;
        for (int i = 0; i < 20_000; i++)
        {
            Check(cuLaunchKernel(spin, 256, 1, 1, 32, 1, 1, 0, 0, &argument, null)); // sync-per-launch
            if (bad) Check(cuCtxSynchronize());
        }
    }

    /// <summary>The fixed twin leaves the GPU just as idle, in its own code.</summary>
    static void Collect(nint spin, bool bad)
    {
        object[] live = Enumerable.Range(0, 1_000_000).Select(_ => new object[1]).ToArray<object>();
        GC.Collect();
        long nanoseconds = 10_000;
        void* argument = &nanoseconds;
        for (int i = 0; i < 15; i++)
        {
            Check(cuLaunchKernel(spin, 256, 1, 1, 32, 1, 1, 0, 0, &argument, null)); // gc-pauses
            Check(cuCtxSynchronize());
            if (bad) GC.Collect();
            else Thread.Sleep(20);
        }
        GC.KeepAlive(live);
    }
}
