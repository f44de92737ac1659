package sites;

import static jcuda.driver.JCudaDriver.*;

import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/**
 * JCuda holds a Java array in a critical region during a copy. Four threads copy, at 200 depths so that new
 * stacks are named there too, until another has forced 20 collections. Prints the number of copies.
 */
public class CriticalRegions {
    static final AtomicInteger copies = new AtomicInteger();
    static volatile Object garbage;

    public static void main(String[] args) throws InterruptedException {
        Gpu.enter();
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 20; i++) System.gc();
        });
        collector.start();
        Gpu.onThreads(4, () -> {
            CUdeviceptr memory = new CUdeviceptr();
            cuMemAlloc(memory, 64);
            for (int i = 0; i < 1000 || collector.isAlive(); i++) copy(memory, i % 200);
        });
        System.out.println("copies " + copies);
    }

    static void copy(CUdeviceptr memory, int depth) {
        if (depth > 0) {
            copy(memory, depth - 1);
            return;
        }
        garbage = new byte[64 * 1024];
        cuMemcpyHtoD(memory, Pointer.to(new byte[64]), 64); // at: critical
        copies.incrementAndGet();
    }
}
