using System.Runtime.InteropServices;
using ManagedCuda;
using ManagedCuda.BasicTypes;
using static Program;

/// <summary>SlowSolver with one of FixedSolver's changes, to measure what each saves.</summary>
sealed class PartlyFixedSolver : ISolver
{
    readonly CudaKernel step;
    readonly bool waits;
    readonly float[] start = new float[Cells], end = new float[Cells];
    readonly CudaPageLockedHostMemory<float>? lockedStart, lockedEnd;
    readonly CudaDeviceVariable<float>? keptPlate, keptScratch;

    public PartlyFixedSolver(CudaKernel step, string advice)
    {
        this.step = step;
        waits = advice != "sync-per-launch";
        if (advice == "allocation-in-loop") (keptPlate, keptScratch) = (new(Cells), new(Cells));
        if (advice != "pageable-copy") return;
        (lockedStart, lockedEnd) = (new(Cells), new(Cells));
        Marshal.Copy(start, 0, lockedStart.PinnedHostPointer, Cells);
    }

    public float Solve(int source, int probe)
    {
        using CudaDeviceVariable<float>? newPlate = keptPlate is null ? new(Cells) : null;
        using CudaDeviceVariable<float>? newScratch = keptScratch is null ? new(Cells) : null;
        CudaDeviceVariable<float> plate = (keptPlate ?? newPlate)!, scratch = (keptScratch ?? newScratch)!;
        Upload(source, plate);
        var (from, to) = (plate.DevicePointer, scratch.DevicePointer);
        for (int i = 0; i < Steps; i++, (from, to) = (to, from))
        {
            if (waits) step.Run(Side, Radius, from, to);
            else step.RunAsync(CUstream.NullStream, Side, Radius, from, to);
        }
        if (lockedEnd is null) plate.CopyToHost(end);
        else lockedEnd.SynchronCopyToHost(plate);
        return lockedEnd is null ? end[probe] : lockedEnd[probe];
    }

    void Upload(int source, CudaDeviceVariable<float> plate)
    {
        if (lockedStart is null)
        {
            start[source] = 1;
            plate.CopyToDevice(start);
            start[source] = 0;
            return;
        }
        lockedStart[source] = 1;
        lockedStart.SynchronCopyToDevice(plate);
        lockedStart[source] = 0;
    }

    public void Dispose()
    {
        foreach (var memory in new IDisposable?[] { lockedStart, lockedEnd, keptPlate, keptScratch }) memory?.Dispose();
    }
}
