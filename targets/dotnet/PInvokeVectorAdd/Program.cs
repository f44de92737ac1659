// Adds two vectors through P/Invoke of the CUDA driver, with no package.
// 1 launch of `add`; 2 copies to the device and 1 back, of 200,000 bytes each.

using static Cuda;

static class Program
{
    const int Count = 50_000;
    const uint Bytes = Count * sizeof(float);
    const uint BlockSize = 256;
    const uint GridSize = (Count + BlockSize - 1) / BlockSize;

    static int Main()
    {
        float[] a = Enumerable.Range(0, Count).Select(i => (float)i).ToArray();
        float[] b = a.Select(value => 2 * value + 1).ToArray();

        Check(cuInit(0));
        Check(cuDeviceGet(out int device, 0));
        Check(cuCtxCreate_v2(out nint context, 0, device));
        float[] sum = AddOnDevice(a, b);
        Check(cuCtxDestroy_v2(context));

        bool passed = sum.SequenceEqual(a.Zip(b, (x, y) => x + y));
        Console.WriteLine(passed ? "PASSED" : "FAILED");
        return passed ? 0 : 1;
    }

    static unsafe float[] AddOnDevice(float[] a, float[] b)
    {
        nint add = LoadKernel("add");
        Check(cuMemAlloc_v2(out ulong deviceA, Bytes));
        Check(cuMemAlloc_v2(out ulong deviceB, Bytes));
        Check(cuMemAlloc_v2(out ulong deviceSum, Bytes));
        Check(cuMemcpyHtoD_v2(deviceA, a, Bytes));
        Check(cuMemcpyHtoD_v2(deviceB, b, Bytes));

        int count = Count;
        void** arguments = stackalloc void*[] { &count, &deviceA, &deviceB, &deviceSum };
        Check(cuLaunchKernel(add, GridSize, 1, 1, BlockSize, 1, 1, 0, 0, arguments, null));

        var sum = new float[Count];
        Check(cuMemcpyDtoH_v2(sum, deviceSum, Bytes));
        foreach (ulong address in new[] { deviceA, deviceB, deviceSum }) Check(cuMemFree_v2(address));
        return sum;
    }
}
