// Spreads heat over a plate with managedCuda, for 1,000 places of the source. `slow` does it with SlowSolver,
// and `fixed` with FixedSolver, which follows the advice that the first one gets. The code of one item applies that
// fix alone. 40,000 launches of `blur`.

using System.Diagnostics;
using ManagedCuda;

interface ISolver : IDisposable
{
    /// <summary>The temperature at one cell, some time after another was heated.</summary>
    float Solve(int source, int probe);
}

static class Program
{
    public const int Side = 1024, Cells = Side * Side, Radius = 2, Steps = 40;
    const int Cases = 1000, BlockSize = 256;
    static readonly ActivitySource Ranges = new("InteropProf");

    static int Main(string[] args)
    {
        if (args is not ["slow" or "fixed" or "sync-per-launch" or "pageable-copy" or "allocation-in-loop"])
        {
            Console.Error.WriteLine("Usage: HeatPlate slow|fixed|sync-per-launch|pageable-copy|allocation-in-loop");
            return 2;
        }
        using var context = new CudaContext(deviceId: 0);
        using Stream ptx = typeof(Program).Assembly.GetManifestResourceStream("kernels.ptx")!;
        CudaKernel step = context.LoadKernelPTX(ptx, "blur");
        step.BlockDimensions = BlockSize;
        step.GridDimensions = Cells / BlockSize;

        var watch = Stopwatch.StartNew();
        bool passed = SolveAll(args[0] switch
        {
            "slow" => new SlowSolver(step),
            "fixed" => new FixedSolver(step),
            var advice => new PartlyFixedSolver(step, advice),
        });
        Console.WriteLine($"{(passed ? "PASSED" : "FAILED")} in {watch.ElapsedMilliseconds} ms");
        return passed ? 0 : 1;
    }

    static bool SolveAll(ISolver solver)
    {
        using (solver)
        {
            double[] spread = Spread();
            return Enumerable.Range(0, Cases).All(number =>
            {
                using Activity? range = Ranges.StartActivity("solve");
                int source = number * Side + number, distance = number % 20;
                return Math.Abs(solver.Solve(source, source + distance) - spread[0] * spread[distance]) < 1e-7;
            });
        }
    }

    /// <summary>What the steps make of a source at 0, in one dimension.</summary>
    static double[] Spread()
    {
        var line = new double[Side];
        line[0] = 1;
        for (int step = 0; step < Steps; step++)
        {
            var next = new double[Side];
            for (int x = 0; x < Side; x++)
                for (int dx = -Radius; dx <= Radius; dx++) next[x] += line[(x + dx) & (Side - 1)] / (2 * Radius + 1);
            line = next;
        }
        return line;
    }
}
