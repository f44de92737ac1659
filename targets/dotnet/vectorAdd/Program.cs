// Adds two vectors with managedCuda.
// 1 launch of `add`; 2 copies to the device and 1 back, of 200,000 bytes each.

using ManagedCuda;

static class Program
{
    const int Count = 50_000;
    const int BlockSize = 256;

    static int Main()
    {
        float[] a = Enumerable.Range(0, Count).Select(i => (float)i).ToArray();
        float[] b = a.Select(value => 2 * value + 1).ToArray();

        bool passed = AddOnDevice(a, b).SequenceEqual(a.Zip(b, (x, y) => x + y));
        Console.WriteLine(passed ? "PASSED" : "FAILED");
        return passed ? 0 : 1;
    }

    static float[] AddOnDevice(float[] a, float[] b)
    {
        using var context = new CudaContext(deviceId: 0);
        using Stream ptx = typeof(Program).Assembly.GetManifestResourceStream("kernels.ptx")!;
        CudaKernel add = context.LoadKernelPTX(ptx, "add");
        add.BlockDimensions = BlockSize;
        add.GridDimensions = (Count + BlockSize - 1) / BlockSize;

        using var deviceA = new CudaDeviceVariable<float>(Count);
        using var deviceB = new CudaDeviceVariable<float>(Count);
        using var deviceSum = new CudaDeviceVariable<float>(Count);
        deviceA.CopyToDevice(a);
        deviceB.CopyToDevice(b);

        add.Run(Count, deviceA.DevicePointer, deviceB.DevicePointer, deviceSum.DevicePointer);

        var sum = new float[Count];
        deviceSum.CopyToHost(sum);
        return sum;
    }
}
