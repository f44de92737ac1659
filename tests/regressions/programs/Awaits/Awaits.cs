// Sequential work on one queue, with an `await` after each step: Awaits [changed], which swaps two steps.

using static OpenCL;

static class Awaits
{
    const int Count = 1024, Bytes = 4 * Count;

    static async Task Main(string[] args)
    {
        Action[] steps = Steps();
        if (args.Length > 0) (steps[11], steps[12]) = (steps[12], steps[11]);
        ThreadPool.SetMinThreads(4, 4);
        foreach (Action step in steps)
        {
            step();
            await Task.WhenAll(Task.Delay(1), Task.Run(() => Thread.Sleep(Random.Shared.Next(4))));
        }
        Console.WriteLine("DONE");
    }

    static unsafe Action[] Steps()
    {
        nint device = ChooseDevice();
        nint context = Check(clCreateContext(null, 1, device, 0, 0, out int status), status);
        nint queue = Check(clCreateCommandQueue(context, device, 0, out status), status);
        nint data = Check(clCreateBuffer(context, MemReadWrite, Bytes, null, out status), status);
        nint put = LoadKernel(context, "put"), twice = LoadKernel(context, "twice");
        var values = new float[Count];

        void Launch(nint kernel, nint buffer, int value)
        {
            Check(clSetKernelArg(kernel, 0, (nuint)sizeof(nint), &buffer));
            Check(clSetKernelArg(kernel, 1, sizeof(int), &value));
            Check(clEnqueueNDRangeKernel(queue, kernel, 1, null, [Count / 2], null, 0, null, null));
        }

        Action[] round =
        [
            () => Check(clEnqueueWriteBuffer(queue, data, true, 0, Bytes, values, 0, null, null)),
            () => Launch(put, data, 3),
            () => Launch(twice, data, 0),
            () => Check(clFinish(queue)),
            () => Check(clEnqueueReadBuffer(queue, data, true, 0, Bytes, values, 0, null, null)),
        ];
        return Enumerable.Repeat(round, 5).SelectMany(steps => steps).ToArray();
    }
}
