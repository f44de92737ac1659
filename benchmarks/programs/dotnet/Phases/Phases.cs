using System.Diagnostics;
using System.Globalization;
using System.Runtime.CompilerServices;

/// <summary>Phases ROUNDS: a hot loop, parsing and sleep by turns. It prints each one's method and nanoseconds.</summary>
static class Phases
{
    const string Row = "3.14159,2.71828,1.41421,1.73205,0.57721,1.61803,2.30258,0.69314";
    static double sink;

    static void Main(string[] args)
    {
        var device = new Device("opencl");
        device.LaunchEmpty(0);
        device.Finish(0);
        long hot = 0, parsing = 0, asleep = 0; // A tick is a nanosecond on Linux.
        for (int round = int.Parse(args[0]); round > 0; round--)
        {
            long start = Stopwatch.GetTimestamp();
            sink += Iterate(sink);
            long iterated = Stopwatch.GetTimestamp();
            sink += Parse();
            long parsed = Stopwatch.GetTimestamp();
            sink += Rest();
            asleep += Stopwatch.GetTimestamp() - parsed;
            parsing += parsed - iterated;
            hot += iterated - start;
        }
        Console.WriteLine($"Phases.Iterate {hot}\nPhases.Parse {parsing}\nPhases.Rest {asleep}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Iterate(double x)
    {
        for (int i = 0; i < 4_000_000; i++) x = x * 0.999 + 1;
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Parse()
    {
        double sum = 0;
        for (int i = 0; i < 4000; i++)
            foreach (string field in Row.Split(',')) sum += double.Parse(field, CultureInfo.InvariantCulture);
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Rest()
    {
        Thread.Sleep(1);
        return 0;
    }
}
