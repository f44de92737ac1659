using ManagedCuda;
using static Program;

/// <summary>Deliberately slow, in the ways that come most naturally with managedCuda.</summary>
sealed class SlowSolver(CudaKernel step) : ISolver
{
    readonly float[] start = new float[Cells], end = new float[Cells];

    public float Solve(int source, int probe)
    {
        using var plate = new CudaDeviceVariable<float>(Cells);
        using var scratch = new CudaDeviceVariable<float>(Cells);
        start[source] = 1;
        plate.CopyToDevice(start);
        start[source] = 0;
        var (from, to) = (plate.DevicePointer, scratch.DevicePointer);
        for (int i = 0; i < Steps; i++, (from, to) = (to, from))
            step.Run(Side, Radius, from, to);
        plate.CopyToHost(end);
        return end[probe];
    }

    public void Dispose() { }
}
