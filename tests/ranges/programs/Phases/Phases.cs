// Phases NAME: launches `spin` inside activities. Phases.java does the same with ranges.

using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static Cuda;

static class Program
{
    static void Main(string[] args)
    {
        if (args[0] == "no-gpu")
        {
            withoutGpu();
            return;
        }
        // As a logger would, while the library of activities is still loading.
        AppDomain.CurrentDomain.AssemblyLoad += (_, loaded) =>
        {
            if (!loaded.LoadedAssembly.FullName!.Contains("DiagnosticSource")) log();
        };
        Phases.run(args);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void log() => GC.KeepAlive(Activity.Current);

    /// <summary>Compiling this loads the library, before the switch is set.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void withoutGpu()
    {
        AppContext.SetSwitch("System.Globalization.Invariant", true);
        using (new ActivitySource("InteropProf").StartActivity("outer")) Console.WriteLine("a".CompareTo("B") > 0 ? "done" : "too late");
    }
}

static class Phases
{
    const int Millisecond = 1_000_000;
    static readonly ActivitySource Ranges = new("InteropProf"), Other = new("Shop.Orders");
    static nint context, spin;
    static long sink;

    [DllImport("nvcuda")]
    static extern int cuCtxSetCurrent(nint context);

    [DllImport("libc")]
    static extern void _exit(int status);

    public static void run(string[] args)
    {
        using (Ranges.StartActivity("set-up \u00e9\ud83d\ude80")) setUp();
        if (args[0] == "steps") steps();
        if (args[0] == "threads") requests(task => Task.Factory.StartNew(task, TaskCreationOptions.LongRunning).Unwrap(), awaits: false);
        if (args[0] == "flows") requests(Task.Run, awaits: true);
        if (args[0] == "sources")
        {
            using Activity? outer = Ranges.StartActivity("outer"), order = Other.StartActivity("order");
            using Activity plain = new Activity("no source").Start();
            launch(2, 1000);
            Console.WriteLine(order is null ? "unheard" : $"recorded: {order.Recorded}");
        }
        if (args[0] == "chain") chain(300).Wait();
        if (args[0] == "crash")
        {
            Ranges.StartActivity("last");
            launch(3, 1000);
            _exit(7);
        }
    }

    /// <summary>Each frame schedules the next, and so becomes its parent.</summary>
    static Task chain(int frames)
    {
        using (Ranges.StartActivity("frame"))
        {
            launch(1, 1000);
            return frames == 1 ? Task.CompletedTask : later();
        }

        async Task later()
        {
            await Task.Yield();
            await chain(frames - 1);
        }
    }

    static void setUp()
    {
        Check(cuInit(0));
        Check(cuDeviceGet(out int device, 0));
        Check(cuCtxCreate_v2(out context, 0, device));
        spin = LoadKernel("spin");
        launch(1, 1000);
    }

    static unsafe void launch(int count, long nanoseconds)
    {
        Check(cuCtxSetCurrent(context));
        void* argument = &nanoseconds;
        for (int i = 0; i < count; i++) Check(cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, 0, &argument, null));
    }

    static void steps()
    {
        using (Ranges.StartActivity("all"))
        {
            for (int turn = 1; turn <= 20; turn++)
            {
                using (Ranges.StartActivity("step"))
                {
                    if (turn == 13) rebuild();
                    launch(2, Millisecond / 2);
                    Check(cuCtxSynchronize());
                }
                launch(1, 1000);
            }
        }
        using (Ranges.StartActivity("enqueue")) launch(1, 40 * Millisecond);
        Check(cuCtxSynchronize());
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void rebuild()
    {
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < 300;) scramble();
        launch(3, 1000);
    }

    /// <summary>It is long, because the clock's poll can take a sample that was meant for this loop.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void scramble()
    {
        for (int i = 0; i < 2_000_000; i++) sink = sink * 6364136223846793005L + (sink >>> 7) + i;
    }

    /// <summary>Request N launches 5 N times, and 5 times more in a range inside it. One more task is in no range.</summary>
    static void requests(Func<Func<Task>, Task> start, bool awaits)
    {
        async Task request(int number)
        {
            using Activity? range = Ranges.StartActivity($"request {number}");
            using (Ranges.StartActivity("inner")) await launchSlowly(1, awaits);
            await launchSlowly(number, awaits);
        }
        Task.WaitAll([.. Enumerable.Range(1, 4).Select(number => start(() => request(number))), start(() => launchSlowly(7, awaits))]);
    }

    static async Task launchSlowly(int each, bool awaits)
    {
        for (int i = 0; i < 5; i++)
        {
            if (awaits) await Task.Delay(4);
            else Thread.Sleep(4);
            launch(each, 1000);
        }
    }
}
