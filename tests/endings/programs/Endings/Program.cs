// Queues work, and ends without waiting for it: Endings cuda|opencl|both ENDING MILLISECONDS WIDTHS
// With "busy-" before the ending, other threads compute, collect garbage and catch null references meanwhile.
// On each API, 1 launch of `spin` finishes first. Then come 200 that take MILLISECONDS in all, in WIDTHS sizes.

using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    const int Launches = 200, StreamingThreads = 4;

    [DllImport("crashes")] static extern void segfault();
    [DllImport("crashes")] static extern void give_up();
    [DllImport("crashes")] static extern void fail_assertion();

    static unsafe void Main(string[] args)
    {
        string api = args[0], ending = args[1];
        long nanoseconds = long.Parse(args[2]) * 1_000_000 / Launches;
        uint widths = uint.Parse(args[3]);

        List<IDevice> devices = [];
        if (api != "opencl") devices.Add(new CudaDevice());
        if (api != "cuda") devices.Add(new OpenCLDevice());
        List<IQueue> queues = devices.ConvertAll(device => device.NewQueue());
        foreach (IQueue queue in queues)
        {
            queue.Spin(0, 1);
            queue.Finish();
        }
        ProvokeSignals();

        for (uint i = 0; i < Launches; i++)
        {
            foreach (IQueue queue in queues) queue.Spin(nanoseconds, 1 + i % widths);
        }
        Console.WriteLine($"queued by {Environment.ProcessId} at {DateTimeOffset.UtcNow.ToUnixTimeMilliseconds()}");

        if (ending.StartsWith("busy-")) KeepBusy();
        switch (ending.Replace("busy-", ""))
        {
            case "return": break;
            case "exit": Environment.Exit(3); break;
            case "fail-fast": Environment.FailFast("giving up"); break;
            case "release":
                queues.ForEach(queue => queue.Release());
                devices.ForEach(device => device.Release());
                break;
            case "throw": throw new InvalidOperationException("nobody catches this");
            // Below 64 KiB, the write would count as a null reference, which a program can catch.
            case "managed-segfault": *(int*)0x7000_0000_0000_0000 = 1; break;
            case "native-segfault": segfault(); break;
            case "abort": give_up(); break;
            case "assert": fail_assertion(); break;
            // The CLR walks every frame for its report, so a small stack keeps that short.
            case "stack-overflow": new Thread(() => Recurse(), maxStackSize: 256 * 1024).Start(); break;
            case "wait": Thread.Sleep(Timeout.Infinite); break;
            case "idle":
                queues.ForEach(queue => queue.Finish());
                Thread.Sleep(250);
                Console.WriteLine("idle");
                Thread.Sleep(Timeout.Infinite);
                break;
            case "stream":
                for (int i = 0; i < StreamingThreads; i++)
                {
                    IDevice device = devices[i % devices.Count];
                    new Thread(() => Stream(device.NewQueue())).Start();
                }
                break;
            default: throw new ArgumentException(ending);
        }
    }

    /// <summary>
    /// The CLR finds each of these by a signal, so a driver or a profiler that takes its handlers breaks them.
    /// </summary>
    static void ProvokeSignals()
    {
        foreach (Func<int> action in new Func<int>[] { () => Length(null!), () => Divide(7, 0) })
        {
            try
            {
                action();
            }
            catch (Exception expected) when (expected is NullReferenceException or DivideByZeroException)
            {
                Console.WriteLine($"caught {expected.GetType().Name}");
            }
        }
    }

    static void KeepBusy()
    {
        Repeat(() => Divide(7, 1));
        Repeat(() => { GC.Collect(); Thread.Sleep(1); });
        // These are rare, because one that comes just as the runtime drops its handlers ends any process by SIGSEGV.
        Repeat(() => { Thread.Sleep(200); try { Length(null!); } catch (NullReferenceException) { } });
    }

    static void Repeat(Action action) => new Thread(() => { while (true) action(); }) { IsBackground = true }.Start();

    [MethodImpl(MethodImplOptions.NoInlining)] static int Length(string text) => text.Length;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Divide(int a, int b) => a / b;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Recurse() => Recurse() + 1;

    static readonly Barrier allBuilt = new(StreamingThreads);

    static void Stream(IQueue queue)
    {
        allBuilt.SignalAndWait(); // PoCL crashes a process that exits while a thread builds a program.
        while (true)
        {
            for (int i = 0; i < Launches; i++) queue.Spin(20_000, 1);
            Console.WriteLine("batch");
            queue.Finish();
        }
    }
}
