package conformance;

import static jcuda.driver.JCudaDriver.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import jcuda.Pointer;
import jcuda.driver.*;

/** The first GPU, its memory and the kernels' arguments. The end of the process frees everything. */
final class JCudaDevice {
    static CUcontext open() {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);
        return context;
    }

    static CUfunction kernel(String name) {
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, Kernels.text("ptx"));
        CUfunction function = new CUfunction();
        cuModuleGetFunction(function, module, name);
        return function;
    }

    static CUdeviceptr allocate(int count) {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, count * Float.BYTES);
        return memory;
    }

    static CUdeviceptr upload(float[] values) {
        CUdeviceptr memory = allocate(values.length);
        cuMemcpyHtoD(memory, Pointer.to(values), values.length * Float.BYTES);
        return memory;
    }

    static float[] download(CUdeviceptr memory) {
        float[] values = new float[Vectors.COUNT];
        cuMemcpyDtoH(Pointer.to(values), memory, Vectors.BYTES);
        return values;
    }

    static FloatBuffer pin(float[] values) {
        Pointer memory = new Pointer();
        cuMemAllocHost(memory, values.length * Float.BYTES);
        return memory.getByteBuffer().order(ByteOrder.nativeOrder()).asFloatBuffer().put(0, values);
    }

    static Pointer addArguments(int count, CUdeviceptr a, CUdeviceptr b, CUdeviceptr sum) {
        return Pointer.to(Pointer.to(new int[] {count}), Pointer.to(a), Pointer.to(b), Pointer.to(sum));
    }

    static Pointer scaleArguments(CUdeviceptr values, Pointer factor) {
        return Pointer.to(
                Pointer.to(new byte[] {-1}), Pointer.to(range(values)), Pointer.to(new short[] {7}), factor,
                Pointer.to(new int[] {42}));
    }

    /** The kernel's `Range`. JCuda has no structs, so it is laid out here. */
    static ByteBuffer range(CUdeviceptr values) {
        long address = new Address(values.withByteOffset(64 * Float.BYTES)).value();
        return Vectors.nativeBytes(24).putInt(0, Vectors.BLOCK).putLong(8, address).putLong(16, 2);
    }

    /** JCuda shows a pointer's address only to subclasses. */
    private static final class Address extends Pointer {
        Address(Pointer pointer) {
            super(pointer);
        }

        long value() {
            return getNativePointer() + getByteOffset();
        }
    }
}
