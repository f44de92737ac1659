using System.Runtime.InteropServices;

/// <summary>OpenCL's images and rectangular copies, which the sample's declarations lack.</summary>
static unsafe class Regions
{
    const string Loader = "OpenCL";

    public const uint OrderR = 0x10B0, TypeFloat = 0x10DE;

    [DllImport(Loader)]
    public static extern nint clCreateImage2D(
        nint context, ulong flags, uint[] orderAndType, nuint width, nuint height, nuint pitch, void* host,
        out int status);
    [DllImport(Loader)]
    public static extern int clEnqueueWriteImage(
        nint queue, nint image, bool blocking, nuint[] origin, nuint[] region, nuint rowPitch, nuint slicePitch,
        float[] from, uint waitCount, nint* waitFor, nint* done);
    [DllImport(Loader)]
    public static extern int clEnqueueReadImage(
        nint queue, nint image, bool blocking, nuint[] origin, nuint[] region, nuint rowPitch, nuint slicePitch,
        [Out] float[] to, uint waitCount, nint* waitFor, nint* done);

    [DllImport(Loader)]
    public static extern int clEnqueueWriteBufferRect(
        nint queue, nint buffer, bool blocking, nuint[] origin, nuint[] hostOrigin, nuint[] region, nuint rowPitch,
        nuint slicePitch, nuint hostRowPitch, nuint hostSlicePitch, float[] from,
        uint waitCount, nint* waitFor, nint* done);
    [DllImport(Loader)]
    public static extern int clEnqueueReadBufferRect(
        nint queue, nint buffer, bool blocking, nuint[] origin, nuint[] hostOrigin, nuint[] region, nuint rowPitch,
        nuint slicePitch, nuint hostRowPitch, nuint hostSlicePitch, [Out] float[] to,
        uint waitCount, nint* waitFor, nint* done);
    [DllImport(Loader)]
    public static extern int clEnqueueCopyBufferRect(
        nint queue, nint from, nint to, nuint[] fromOrigin, nuint[] toOrigin, nuint[] region, nuint fromRowPitch,
        nuint fromSlicePitch, nuint toRowPitch, nuint toSlicePitch, uint waitCount, nint* waitFor, nint* done);
}
