using System.Runtime.InteropServices;
using ManagedCuda;
using ManagedCuda.BasicTypes;
using static Program;

/// <summary>SlowSolver, after following its advice.</summary>
sealed class FixedSolver : ISolver
{
    readonly CudaKernel step;
    readonly CudaPageLockedHostMemory<float> start = new(Cells), end = new(Cells); // pageable-copy
    readonly CudaDeviceVariable<float> plate = new(Cells), scratch = new(Cells); // allocation-in-loop

    public FixedSolver(CudaKernel step)
    {
        this.step = step;
        // Unlike an array, page-locked memory does not start as zeros.
        Marshal.Copy(new float[Cells], 0, start.PinnedHostPointer, Cells);
    }

    public float Solve(int source, int probe)
    {
        start[source] = 1;
        start.SynchronCopyToDevice(plate);
        start[source] = 0;
        var (from, to) = (plate.DevicePointer, scratch.DevicePointer);
        for (int i = 0; i < Steps; i++, (from, to) = (to, from))
            step.RunAsync(CUstream.NullStream, Side, Radius, from, to); // sync-per-launch
        end.SynchronCopyToHost(plate);
        return end[probe];
    }

    public void Dispose()
    {
        foreach (var memory in new IDisposable[] { start, end, plate, scratch }) memory.Dispose();
    }
}
