// A comment marks each line that an account must name, as in OpenCLMistakes.java.

using System.Runtime.InteropServices;
using static OpenCL;

static unsafe class OpenCLMistakes
{
    const ulong ReadOnlyHostMemory = 4 | 8;

    [DllImport("OpenCL")] static extern nint clCreateUserEvent(nint context, int* status);
    [DllImport("OpenCL")] static extern nint clCloneKernel(nint kernel, int* status);
    [DllImport("OpenCL")] static extern int clGetContextInfo(nint context, uint what, nuint size, void* value, nuint* found);

    [DllImport("libc")] static extern void abort();

    static nint context, queue, program, store, data;

    public static void Run(string code, string mistake)
    {
        nint device = ChooseDevice();
        context = clCreateContext(null, 1, device, 0, 0, out _);
        queue = clCreateCommandQueue(context, device, 0, out _);
        program = clCreateProgramWithSource(context, 1, [File.ReadAllText(code)], null, out _);
        clBuildProgram(program, 0, null, null, 0, 0);
        data = clCreateBuffer(context, MemReadWrite, 4096, null, out _); // data
        store = Kernel("store");
        Work();
        clFinish(queue);
        Make(mistake);
    }

    static nint Kernel(string name)
    {
        nint buffer = data;
        nint made = clCreateKernel(program, name, out _); // kernel
        if (made != 0) clSetKernelArg(made, 0, 8, &buffer);
        return made;
    }

    static void Work() => clEnqueueNDRangeKernel(queue, store, 1, null, [1], null, 0, null, null); // work

    static void Make(string mistake)
    {
        switch (mistake)
        {
            case "none": clGetContextInfo(context, 9999, 0, null, null); break;
            case "release-twice":
                nint spare = Kernel("store");
                clReleaseKernel(spare); // released
                clReleaseKernel(spare); // released again
                break;
            case "context-twice":
                clReleaseContext(context); // released context
                clReleaseContext(context); // released context again
                break;
            case "indivisible": clEnqueueNDRangeKernel(queue, store, 1, null, [1000], [64], 0, null, null); break; // indivisible
            case "block": clEnqueueNDRangeKernel(queue, store, 2, null, [256, 256], [256, 256], 0, null, null); break; // block
            case "unset": clEnqueueNDRangeKernel(queue, Kernel("tiled"), 1, null, [1], null, 0, null, null); break; // unset
            case "unset-in-clone":
                nint original = Kernel("tiled");
                nint copy = clCloneKernel(original, null); // clone
                clSetKernelArg(original, 1, 64, null);
                clEnqueueNDRangeKernel(queue, copy, 1, null, [1], null, 0, null, null); // launch
                break;
            case "misspelt": Environment.Exit(Kernel("stroe") == 0 ? 1 : 0); break;
            case "named-thread": new Thread(Work) { Name = "Größe of a worker with a long name" }.Start(); break;
            case "long-copy": clEnqueueWriteBuffer(queue, data, true, 0, 16_384, new float[4096], 0, null, null); break; // long copy
            case "huge":
                nint huge = clCreateBuffer(context, MemReadWrite, unchecked((nuint)4_000_000_000_000), null, out _); // huge
                clEnqueueWriteBuffer(queue, huge, true, 0, 4, new float[1], 0, null, null); // first use
                break;
            case "overrun":
                clEnqueueNDRangeKernel(queue, Kernel("overrun"), 1, null, [1], null, 0, null, null); // faulty
                clFinish(queue); // reporter
                break;
            case "endless":
                clEnqueueNDRangeKernel(queue, Kernel("forever"), 1, null, [1], null, 0, null, null); // endless
                Program.AnnounceStuck();
                clFinish(queue); // wait
                break;
            case "user-event":
                nint gate = clCreateUserEvent(context, null); // gate
                clEnqueueNDRangeKernel(queue, store, 1, null, [1], null, 1, &gate, null); // gated
                Program.AnnounceStuck();
                clFinish(queue);
                break;
            case "finalised-again":
                DisposeAndForget();
                GC.Collect();
                GC.WaitForPendingFinalizers();
                break;
            case "abort":
                clEnqueueNDRangeKernel(queue, Kernel("forever"), 1, null, [1], null, 0, null, null); // busy
                abort();
                break;
            case "latch": new ManualResetEventSlim().Wait(); break; // latch
            case "lend-array" or "lend-pinned":
                float[] array = Program.YoungArray();
                if (mistake == "lend-pinned") GCHandle.Alloc(array, GCHandleType.Pinned);
                Lend(array);
                Program.Compact();
                Work();
                GC.KeepAlive(array);
                break;
            case "events":
                nint done;
                for (int i = 0; i < 200; i++) clEnqueueNDRangeKernel(queue, store, 1, null, [1], null, 0, null, &done); // event
                break;
            case "kept-on-stack": KeptOnTheStack(); break;
            default: throw new ArgumentException(mistake);
        }
    }

    sealed class Wrapper
    {
        public void Dispose() => clReleaseContext(context); // disposed
        ~Wrapper() => clReleaseContext(context); // finalised
    }

    static void DisposeAndForget() => new Wrapper().Dispose();

    static void Lend(float[] array)
    {
        fixed (float* start = array) clCreateBuffer(context, ReadOnlyHostMemory, 4096, start, out _); // loan
    }

    /// <summary>The compiler keeps `device` on the IL stack, so the JIT takes all of this for one statement.</summary>
    static void KeptOnTheStack()
    {
        var device = new Device();
        device.Launch(); // first
        device.Launch(); // second
        device.Launch(); // third
    }

    sealed class Device
    {
        public void Launch() => Work();
    }
}
