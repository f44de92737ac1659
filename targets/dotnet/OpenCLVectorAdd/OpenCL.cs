using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

/// <summary>A small part of OpenCL. Each function gives a status, for <see cref="Check"/>.</summary>
static unsafe class OpenCL
{
    // This means libOpenCL.so, which only development packages install. interop-prof resolves it without one.
    const string Loader = "OpenCL";

    public const ulong DeviceTypeGpu = 4, DeviceTypeAll = 0xFFFFFFFF, MemReadWrite = 1;

    [DllImport(Loader)] public static extern int clGetPlatformIDs(uint room, [Out] nint[]? platforms, out uint count);
    [DllImport(Loader)]
    public static extern int clGetDeviceIDs(nint platform, ulong type, uint room, out nint device, uint* count);

    [DllImport(Loader)]
    public static extern nint clCreateContext(
        nint* properties, uint count, in nint devices, nint notify, nint data, out int status);
    [DllImport(Loader)] public static extern int clReleaseContext(nint context);

    [DllImport(Loader)]
    public static extern nint clCreateCommandQueue(nint context, nint device, ulong properties, out int status);
    [DllImport(Loader)] public static extern int clFinish(nint queue);
    [DllImport(Loader)] public static extern int clReleaseCommandQueue(nint queue);

    [DllImport(Loader)]
    public static extern nint clCreateProgramWithSource(
        nint context, uint count, string[] sources, nuint* lengths, out int status);
    [DllImport(Loader)]
    public static extern int clBuildProgram(
        nint program, uint count, nint* devices, string? options, nint notify, nint data);
    [DllImport(Loader)] public static extern int clReleaseProgram(nint program);

    [DllImport(Loader)] public static extern nint clCreateKernel(nint program, string name, out int status);
    [DllImport(Loader)] public static extern int clSetKernelArg(nint kernel, uint index, nuint bytes, void* value);
    [DllImport(Loader)] public static extern int clReleaseKernel(nint kernel);

    [DllImport(Loader)]
    public static extern nint clCreateBuffer(nint context, ulong flags, nuint bytes, void* host, out int status);
    [DllImport(Loader)] public static extern int clReleaseMemObject(nint buffer);

    [DllImport(Loader)]
    public static extern int clEnqueueWriteBuffer(
        nint queue, nint buffer, bool blocking, nuint offset, nuint bytes, float[] from,
        uint waitCount, nint* waitFor, nint* done);
    [DllImport(Loader)]
    public static extern int clEnqueueReadBuffer(
        nint queue, nint buffer, bool blocking, nuint offset, nuint bytes, [Out] float[] to,
        uint waitCount, nint* waitFor, nint* done);
    [DllImport(Loader)]
    public static extern int clEnqueueNDRangeKernel(
        nint queue, nint kernel, uint dimensions, nuint[]? offset, nuint[] globalSize, nuint[]? localSize,
        uint waitCount, nint* waitFor, nint* done);

    /// <summary>Throws unless the call succeeded.</summary>
    public static void Check(int status, [CallerArgumentExpression(nameof(status))] string call = "")
    {
        if (status != 0) throw new ExternalException($"{call} returned {status}", status);
    }

    /// <summary>Gives what a call made, or throws.</summary>
    public static nint Check(nint made, int status, [CallerArgumentExpression(nameof(made))] string call = "")
    {
        Check(status, call);
        return made;
    }

    /// <summary>The first GPU of any platform, or else any device.</summary>
    public static nint ChooseDevice()
    {
        Check(clGetPlatformIDs(0, null, out uint count));
        var platforms = new nint[count];
        Check(clGetPlatformIDs(count, platforms, out _));
        foreach (ulong type in new[] { DeviceTypeGpu, DeviceTypeAll })
            foreach (nint platform in platforms)
                if (clGetDeviceIDs(platform, type, 1, out nint device, null) == 0) return device;
        throw new ExternalException("This machine has no OpenCL device.");
    }

    /// <summary>Builds a kernel from the resource kernels.cl.</summary>
    public static nint LoadKernel(nint context, string name)
    {
        using var source = new StreamReader(typeof(OpenCL).Assembly.GetManifestResourceStream("kernels.cl")!);
        nint program = Check(clCreateProgramWithSource(context, 1, [source.ReadToEnd()], null, out int status), status);
        Check(clBuildProgram(program, 0, null, null, 0, 0));
        nint kernel = Check(clCreateKernel(program, name, out status), status);
        Check(clReleaseProgram(program));
        return kernel;
    }
}
