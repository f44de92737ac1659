import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import jcuda.Pointer;
import jcuda.driver.*;

final class CudaDevice implements Device {
    private final CUcontext context = new CUcontext();
    private final CUfunction spin = new CUfunction();

    CudaDevice() throws IOException {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(context, 0, device);
        CUmodule module = new CUmodule();
        try (var ptx = CudaDevice.class.getResourceAsStream("kernels.ptx")) {
            cuModuleLoadData(module, new String(ptx.readAllBytes(), StandardCharsets.US_ASCII));
        }
        cuModuleGetFunction(spin, module, "spin");
    }

    public Queue newQueue() {
        cuCtxSetCurrent(context);
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        return new Queue() {
            public void spin(long nanoseconds, int width) {
                Pointer arguments = Pointer.to(Pointer.to(new long[] {nanoseconds}));
                cuLaunchKernel(spin, 1, 1, 1, width, 1, 1, 0, stream, arguments, null);
            }

            public void finish() {
                cuStreamSynchronize(stream);
            }

            public void release() {} // A stream goes with its context.
        };
    }

    public void release() {
        cuCtxDestroy(context);
    }
}
