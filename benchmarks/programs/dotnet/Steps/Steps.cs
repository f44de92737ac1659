using System.Diagnostics;
using System.Runtime.CompilerServices;

/// <summary>Steps TURNS EFFORT: each turn prepares, launches a kernel and checks. Only preparing grows with EFFORT.</summary>
static class Steps
{
    static readonly ActivitySource Source = new("InteropProf");
    static double sink;

    static void Main(string[] args)
    {
        var device = new Device("opencl");
        int effort = int.Parse(args[1]);
        for (int turn = int.Parse(args[0]); turn > 0; turn--)
        {
            using var step = Source.StartActivity("step");
            sink += Prepare(sink, effort);
            device.LaunchEmpty(0);
            device.Finish(0);
            sink += Check(sink);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Prepare(double x, int effort)
    {
        for (int i = 0; i < 4_000_000 * effort; i++) x = x * 0.999 + 1; // the slower line
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Check(double x)
    {
        for (int i = 0; i < 1_000_000; i++) x = x * 0.998 + 2;
        return x;
    }
}
