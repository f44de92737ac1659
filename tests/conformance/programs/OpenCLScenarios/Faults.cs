// Two of the scenarios, with a fault planted. Like a careless binding, they ignore the status of the faulty call.
// The tests find the line that a fault should be blamed on by the comment at its end.

using static Device;
using static OpenCL;
using static Vectors;

static unsafe class Faults
{
    public static bool VectorAdd(string fault)
    {
        nint a = Upload(A), b = Upload(B), sum = Allocate();
        nint add = fault == "swapped-pointers" ? Add(Count, b, a, sum) : Add(Count, a, b, sum);
        clEnqueueNDRangeKernel(Queue, add, 1, null, [Count], [Block], 0, null, null); // swapped-pointers
        return Download(sum).SequenceEqual(Vector(i => A[i] + B[i]));
    }

    public static bool Arguments(string fault)
    {
        nint values = Upload(A), scale = Scale(values);
        float factor = 1.5f;
        // A Range without its padding. It is empty, or the kernel would index by four bytes that nobody set.
        int* unpadded = stackalloc[] { 0, 66, 0 };
        if (fault == "float-for-double") clSetKernelArg(scale, 4, sizeof(float), &factor); // float-for-double
        if (fault == "short-buffer") clSetKernelArg(scale, 2, 12, unpadded); // short-buffer
        clEnqueueNDRangeKernel(Queue, scale, 1, null, [Block], [Block], 0, null, null); // short-buffer
        return Download(values).SequenceEqual(Scaled);
    }
}
