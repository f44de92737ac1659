using System.Runtime.InteropServices;
using static Cuda;

sealed class CudaDevice : IDevice
{
    [DllImport("nvcuda")] static extern int cuCtxSetCurrent(nint context);
    [DllImport("nvcuda")] static extern int cuStreamCreate(out nint stream, uint flags);
    [DllImport("nvcuda")] static extern int cuStreamSynchronize(nint stream);

    readonly nint context, spin;

    public CudaDevice()
    {
        Check(cuInit(0));
        Check(cuDeviceGet(out int device, 0));
        Check(cuCtxCreate_v2(out context, 0, device));
        spin = LoadKernel("spin");
    }

    public IQueue NewQueue()
    {
        Check(cuCtxSetCurrent(context));
        Check(cuStreamCreate(out nint stream, 0));
        return new Queue(stream, spin);
    }

    public void Release() => Check(cuCtxDestroy_v2(context));

    sealed class Queue(nint stream, nint spin) : IQueue
    {
        public unsafe void Spin(long nanoseconds, uint width)
        {
            void* argument = &nanoseconds;
            Check(cuLaunchKernel(spin, 1, 1, 1, width, 1, 1, 0, stream, &argument, null));
        }

        public void Finish() => Check(cuStreamSynchronize(stream));

        public void Release() { } // A stream goes with its context.
    }
}
