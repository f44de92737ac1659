// The OpenCL scenarios through P/Invoke: OpenCLScenarios SCENARIO [FAULT]

using static Device;
using static OpenCL;
using static Regions;
using static Vectors;

static unsafe class Scenarios
{
    const int InvalidWorkGroupSize = -54;

    static void Main(string[] args)
    {
        bool passed = args switch
        {
            ["vector-add"] => VectorAdd(),
            ["arguments"] => Arguments(),
            ["queues"] => Queues(),
            ["rectangular-copies"] => RectangularCopies(),
            ["image"] => Image(),
            ["refused-launch"] => RefusedLaunch(),
            ["vector-add", var fault] => Faults.VectorAdd(fault),
            ["arguments", var fault] => Faults.Arguments(fault),
            _ => throw new ArgumentException(string.Join(' ', args)),
        };
        Console.WriteLine(passed ? "PASSED" : "FAILED");
    }

    static int Launch(nint queue, nint kernel, nuint[] size, nuint[] block) =>
        clEnqueueNDRangeKernel(queue, kernel, (uint)size.Length, null, size, block, 0, null, null);

    static bool VectorAdd()
    {
        nint a = Upload(A), b = Upload(B), sum = Allocate();
        Check(Launch(Queue, Add(Count, a, b, sum), [Count], [Block]));
        return Download(sum).SequenceEqual(Vector(i => A[i] + B[i]));
    }

    static bool Arguments()
    {
        nint values = Upload(A);
        Check(Launch(Queue, Scale(values), [Block], [Block]));
        return Download(values).SequenceEqual(Scaled);
    }

    static bool Queues()
    {
        List<(nint Queue, float[] Host)> queued = [];
        foreach (int count in new[] { Count, Count / 2 })
        {
            // P/Invoke pins an array only until the call returns, and these copies outlast it.
            float[] host = GC.AllocateArray<float>(count, pinned: true);
            Array.Copy(A, host, count);
            nint queue = NewQueue(), a = Allocate(), sum = Allocate();
            nuint bytes = (nuint)count * sizeof(float);
            Check(clEnqueueWriteBuffer(queue, a, blocking: false, 0, bytes, host, 0, null, null));
            Check(Launch(queue, Add(count, a, a, sum), [(nuint)count], [Block]));
            Check(clEnqueueReadBuffer(queue, sum, blocking: false, 0, bytes, host, 0, null, null));
            queued.Add((queue, host));
        }
        queued.ForEach(each => Check(clFinish(each.Queue)));
        return queued.All(each => each.Host.SequenceEqual(Doubled[..each.Host.Length]));
    }

    static bool RectangularCopies()
    {
        nint wide = Allocate(), narrow = Allocate();
        nuint[] origin = [0, 0, 0], region = [400, 8, 1];
        var back = new float[800];
        Check(clEnqueueWriteBufferRect(Queue, wide, true, origin, origin, region, 512, 0, 0, 0, A, 0, null, null));
        Check(clEnqueueCopyBufferRect(Queue, wide, narrow, origin, origin, region, 512, 0, 448, 0, 0, null, null));
        Check(clEnqueueReadBufferRect(Queue, narrow, true, origin, origin, region, 448, 0, 0, 0, back, 0, null, null));
        return back.SequenceEqual(A[..800]);
    }

    static bool Image()
    {
        nint image = clCreateImage2D(Context, MemReadWrite, [OrderR, TypeFloat], Width, Height, 0, null, out int status);
        Check(status);
        nuint[] origin = [0, 0, 0], region = [Width, Height, 1];
        var back = new float[Count];
        Check(clEnqueueWriteImage(Queue, image, blocking: true, origin, region, 0, 0, A, 0, null, null));
        Check(clEnqueueReadImage(Queue, image, blocking: true, origin, region, 0, 0, back, 0, null, null));

        nint transpose = LoadKernel(Context, "transpose"), result = Allocate();
        Set(transpose, 0, image);
        Set(transpose, 1, result);
        Check(Launch(Queue, transpose, [Width, Height], [Tile, Tile]));
        return back.SequenceEqual(A) && Download(result).SequenceEqual(Transposed);
    }

    static bool RefusedLaunch()
    {
        nint a = Upload(A), add = Add(Count, a, a, a);
        int refusal = Launch(Queue, add, [Count], [100]);
        Check(Launch(Queue, add, [Count], [Block]));
        return refusal == InvalidWorkGroupSize && Download(a).SequenceEqual(Doubled);
    }
}
