package sites;

import static jcuda.driver.JCudaDriver.*;

import jcuda.Pointer;
import jcuda.driver.*;

/** One call of each kind that has a site. With "crash", it then dies in native code. */
public class EveryCall {
    public static void main(String[] args) {
        Gpu.enter();
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, 64); // at: allocation
        cuMemcpyHtoD(memory, Pointer.to(new byte[64]), 64); // at: copy
        Gpu.launch(); // at: caller
        cuCtxSynchronize(); // at: synchronisation
        cuDeviceGet(new CUdevice(), 1000); // at: failure
        if (args.length > 0) Native.crash();
    }
}
