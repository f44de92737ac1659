// Two of the CUDA scenarios, with a fault planted: JCudaFaults SCENARIO FAULT
// The tests find the line that a fault should be blamed on by the comment at its end.

package conformance;

import static conformance.JCudaDevice.*;
import static conformance.Vectors.*;
import static jcuda.driver.JCudaDriver.*;

import java.nio.ByteBuffer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.*;

public class JCudaFaults {
    public static void main(String[] args) {
        if (args[0].equals("arguments")) scale(args[1]);
        else System.out.println(addAnywhere(args[1])[1]);
    }

    static float[] addAnywhere(String fault) {
        try {
            return add(fault);
        } catch (CudaException swallowed) {
            return vector(COUNT, i -> A[i] + B[i]);
        }
    }

    static float[] add(String fault) {
        open();
        CUdeviceptr a = upload(A), b = upload(B), sum = allocate(COUNT);
        if (fault.equals("added-copy")) cuMemcpyHtoD(b, Pointer.to(B), BYTES); // added-copy
        Pointer arguments =
                fault.equals("swapped-pointers") ? addArguments(COUNT, b, a, sum) : addArguments(COUNT, a, b, sum);
        CUfunction add = kernel("add");
        int block = fault.equals("cpu-fallback") ? 2048 : BLOCK;
        if (!fault.equals("dropped-launch"))
            cuLaunchKernel(add, COUNT / BLOCK, 1, 1, block, 1, 1, 0, null, arguments, null); // swapped-pointers cpu-fallback
        float[] result = new float[COUNT];
        cuMemcpyDtoH(Pointer.to(result), sum, BYTES); // dropped-launch
        return result;
    }

    static void scale(String fault) {
        open();
        CUdeviceptr values = upload(A);
        CUfunction scale = kernel("scale");
        if (fault.equals("float-for-double")) {
            // The driver reads eight bytes whatever they are. The second float makes the other four predictable.
            Pointer arguments = scaleArguments(values, Pointer.to(new float[] {1.5f, 0}));
            cuLaunchKernel(scale, 1, 1, 1, BLOCK, 1, 1, 0, null, arguments, null); // float-for-double
        } else {
            Pointer extra = packed(values, fault.equals("short-buffer") ? 48 : 52);
            cuLaunchKernel(scale, 1, 1, 1, BLOCK, 1, 1, 0, null, null, extra); // short-buffer
        }
        download(values);
    }

    /** The arguments of `scale` in one buffer, which claims to be `size` bytes long. */
    static Pointer packed(CUdeviceptr values, long size) {
        ByteBuffer buffer = nativeBytes(52).put(0, (byte) -1).put(8, range(values), 0, 24);
        buffer.putShort(32, (short) 7).putDouble(40, 1.5).putInt(48, 42);
        return Pointer.to(
                CU_LAUNCH_PARAM_BUFFER_POINTER, Pointer.to(buffer),
                CU_LAUNCH_PARAM_BUFFER_SIZE, Pointer.to(new long[] {size}),
                CU_LAUNCH_PARAM_END);
    }
}
