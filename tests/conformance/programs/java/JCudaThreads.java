// Eight threads race to allocate, copy, launch and free, so that addresses and order differ from run to run.

package conformance;

import static conformance.JCudaDevice.*;
import static conformance.Vectors.*;
import static jcuda.driver.JCudaDriver.*;

import java.util.concurrent.Phaser;
import jcuda.driver.*;

public class JCudaThreads {
    static final int THREADS = 8;

    public static void main(String[] args) {
        CUcontext context = open();
        CUfunction add = kernel("add");
        Phaser start = new Phaser(THREADS);
        for (int i = 0; i < THREADS; i++) {
            int launches = i % 2 == 0 ? 50 : 80;
            new Thread(() -> {
                cuCtxSetCurrent(context);
                start.arriveAndAwaitAdvance();
                for (int round = 0; round < 2; round++) accumulate(add, launches);
            }).start();
        }
    }

    static void accumulate(CUfunction add, int launches) {
        CUdeviceptr a = upload(A), sum = upload(B);
        for (int i = 0; i < launches; i++)
            cuLaunchKernel(add, COUNT / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, addArguments(COUNT, a, sum, sum), null);
        download(sum);
        cuMemFree(a);
        cuMemFree(sum);
    }
}
