using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

/// <summary>A small part of the CUDA driver API. Each function returns a CUresult, for <see cref="Check"/>.</summary>
static unsafe class Cuda
{
    // The driver's name on Windows, which most .NET bindings use. interop-prof resolves it on Linux.
    const string Driver = "nvcuda";

    [DllImport(Driver)] public static extern int cuInit(uint flags);
    [DllImport(Driver)] public static extern int cuGetErrorName(int result, out nint name);
    [DllImport(Driver)] public static extern int cuDeviceGet(out int device, int ordinal);

    [DllImport(Driver)] public static extern int cuCtxCreate_v2(out nint context, uint flags, int device);
    [DllImport(Driver)] public static extern int cuCtxSynchronize();
    [DllImport(Driver)] public static extern int cuCtxDestroy_v2(nint context);

    [DllImport(Driver)] public static extern int cuModuleLoadData(out nint module, string ptx);
    [DllImport(Driver)] public static extern int cuModuleGetFunction(out nint function, nint module, string name);

    [DllImport(Driver)] public static extern int cuMemAlloc_v2(out ulong address, nuint bytes);
    [DllImport(Driver)] public static extern int cuMemFree_v2(ulong address);
    [DllImport(Driver)] public static extern int cuMemcpyHtoD_v2(ulong to, float[] from, nuint bytes);
    [DllImport(Driver)] public static extern int cuMemcpyDtoH_v2([Out] float[] to, ulong from, nuint bytes);

    [DllImport(Driver)]
    public static extern int cuLaunchKernel(
        nint function, uint gridX, uint gridY, uint gridZ, uint blockX, uint blockY, uint blockZ,
        uint sharedBytes, nint stream, void** arguments, void** extra);

    /// <summary>Throws unless the call succeeded.</summary>
    public static void Check(int result, [CallerArgumentExpression(nameof(result))] string call = "")
    {
        if (result == 0) return;
        cuGetErrorName(result, out nint name);
        throw new ExternalException($"{call} returned {Marshal.PtrToStringUTF8(name)} ({result})", result);
    }

    /// <summary>Loads a kernel into the current context, from the resource kernels.ptx.</summary>
    public static nint LoadKernel(string name)
    {
        using var ptx = new StreamReader(typeof(Cuda).Assembly.GetManifestResourceStream("kernels.ptx")!);
        Check(cuModuleLoadData(out nint module, ptx.ReadToEnd()));
        Check(cuModuleGetFunction(out nint function, module, name));
        return function;
    }
}
