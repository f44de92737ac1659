// Adds two vectors with JCuda's driver API.
// 1 launch of `add`; 2 HtoD copies and 1 DtoH copy, of 400,000 bytes each.

import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.*;

public class JCudaVectorAdd {
    static final int LENGTH = 100_000, BYTES = LENGTH * Sizeof.FLOAT, BLOCK = 256;

    public static void main(String[] args) throws IOException {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);

        float[] a = new float[LENGTH], b = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            a[i] = i + 1;
            b[i] = 2 * i;
        }
        float[] sum = add(a, b);
        cuCtxDestroy(context);

        boolean passed = IntStream.range(0, LENGTH).allMatch(i -> sum[i] == a[i] + b[i]);
        System.out.println(passed ? "PASSED" : "FAILED");
        System.exit(passed ? 0 : 1);
    }

    static float[] add(float[] a, float[] b) throws IOException {
        CUdeviceptr deviceA = allocate(), deviceB = allocate(), deviceSum = allocate();
        cuMemcpyHtoD(deviceA, Pointer.to(a), BYTES);
        cuMemcpyHtoD(deviceB, Pointer.to(b), BYTES);

        Pointer arguments = Pointer.to(
                Pointer.to(new int[] {LENGTH}), Pointer.to(deviceA), Pointer.to(deviceB), Pointer.to(deviceSum));
        cuLaunchKernel(kernel("add"), (LENGTH + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, arguments, null);

        float[] sum = new float[LENGTH];
        cuMemcpyDtoH(Pointer.to(sum), deviceSum, BYTES);
        cuMemFree(deviceA);
        cuMemFree(deviceB);
        cuMemFree(deviceSum);
        return sum;
    }

    static CUdeviceptr allocate() {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, BYTES);
        return memory;
    }

    static CUfunction kernel(String name) throws IOException {
        CUmodule module = new CUmodule();
        try (var ptx = JCudaVectorAdd.class.getResourceAsStream("kernels.ptx")) {
            cuModuleLoadData(module, new String(ptx.readAllBytes(), StandardCharsets.US_ASCII));
        }
        CUfunction function = new CUfunction();
        cuModuleGetFunction(function, module, name);
        return function;
    }
}
