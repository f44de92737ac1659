// Scenes NAME: spends its time in one known way. A comment marks each line that a test expects to be named.

using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using static Cuda;

static class Scenes
{
    static readonly TimeSpan Length = TimeSpan.FromMilliseconds(400);
    static long sink;

    /// <returns>Whether a signal interrupted it.</returns>
    [DllImport("naps")]
    static extern byte nap(int microseconds);

    static void Main(string[] args)
    {
        if (args[0] == "early") compute(Length);
        if (args[0] == "switches")
        {
            compute(Length);
            AppContext.SetSwitch("System.Globalization.Invariant", true);
            Console.WriteLine("a".CompareTo("B"));
        }
        Check(cuInit(0));
        Check(cuDeviceGet(out int device, 0));
        Check(cuCtxCreate_v2(out _, 0, device));
        Action scene = args[0] switch
        {
            "early" or "switches" => () => { },
            "phases" => phases,
            "worker" => () => Task.Run(() => compute(Length)).Wait(),
            "bystanders" => bystanders,
            "naps" => naps,
            "churn" => churn,
            "copy" => () => Assembly.Load(File.ReadAllBytes(typeof(Scenes).Assembly.Location))
                .GetType(nameof(Scenes))!.GetMethod(nameof(phases))!.Invoke(null, null),
            "endless" => endless,
            _ => throw new ArgumentException(args[0]),
        };
        scene();
    }

    /// <summary>It reads the clock seldom, because the poll there can take a sample that was meant for the loop.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void compute(TimeSpan length)
    {
        for (var watch = Stopwatch.StartNew(); watch.Elapsed < length;) sink = scramble(sink, 2_000_000);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long scramble(long value, int turns)
    {
        for (int i = 0; i < turns; i++) value = value * 6364136223846793005L + (value >>> 7) + i; // at: scramble
        return value;
    }

    public static void phases()
    {
        compute(Length); // at: first
        Thread.Sleep(Length); // at: sleep
        compute(Length / 2); // at: second
    }

    static void bystanders()
    {
        for (int i = 0; i < 40; i++)
        {
            int pause = i == 0 ? 30 : Timeout.Infinite;
            new Thread(() => { while (true) Thread.Sleep(pause); }) { IsBackground = true }.Start();
        }
        new ManualResetEvent(false).WaitOne(Length); // at: await
    }

    static void naps()
    {
        int interrupted = 0, count = int.Parse(Environment.GetEnvironmentVariable("NAPS") ?? "3000");
        for (int i = 0; i < count; i++)
        {
            sink = scramble(sink, 50_000);
            interrupted += nap(100);
        }
        Console.WriteLine($"{interrupted} interrupted");
    }

    static void endless()
    {
        compute(Length);
        Console.WriteLine("computed");
        compute(TimeSpan.MaxValue);
    }

    static void churn()
    {
        for (var watch = Stopwatch.StartNew(); watch.Elapsed < 3 * Length;)
        {
            Thread[] threads = [.. Enumerable.Range(0, 4).Select(_ => new Thread(visit))];
            foreach (Thread thread in threads) thread.Start();
            foreach (Thread thread in threads) thread.Join();
            GC.Collect();
        }
        Console.WriteLine("survived");
    }

    /// <summary>Runs a copy of this assembly's code, and lets the runtime unload it.</summary>
    static void visit()
    {
        var context = new AssemblyLoadContext(null, isCollectible: true);
        Type copy = context.LoadFromAssemblyPath(typeof(Scenes).Assembly.Location).GetType(nameof(Scenes))!;
        copy.GetMethod(nameof(stumble))!.Invoke(null, null);
        context.Unload();
    }

    public static void stumble()
    {
        for (int i = 0; i < 20; i++)
        {
            try
            {
                sink += int.Parse("x" + scramble(new byte[10_000].Length, 50_000));
            }
            catch (FormatException)
            {
                sink++;
            }
        }
    }
}
