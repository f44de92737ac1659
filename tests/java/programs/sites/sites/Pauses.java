package sites;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;

/** Collects between two launches, and prints how many nanoseconds that took. Collects again, and halts. */
public class Pauses {
    public static void main(String[] args) {
        Gpu.launch();
        cuCtxSynchronize();
        long start = System.nanoTime();
        System.gc();
        long end = System.nanoTime();
        Gpu.launch();
        System.out.println(end - start);
        System.gc();
        Runtime.getRuntime().halt(0);
    }
}
