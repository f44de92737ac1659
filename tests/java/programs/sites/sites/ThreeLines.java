package sites;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;

/** Each of four threads makes ROUNDS rounds of 10 launches: 5, 3 and 2 from three lines that the JIT inlines. */
public class ThreeLines {
    public static void main(String[] args) throws InterruptedException {
        int rounds = Integer.parseInt(args[0]);
        Gpu.onThreads(4, () -> {
            for (int i = 0; i < 10 * rounds; i++) step(i % 10);
        });
    }

    static void step(int turn) {
        if (turn < 5) cuLaunchKernel(Gpu.SPIN, 1, 1, 1, 1, 1, 1, 0, null, Gpu.NO_TIME, null); // at: five
        else if (turn < 8) cuLaunchKernel(Gpu.SPIN, 1, 1, 1, 1, 1, 1, 0, null, Gpu.NO_TIME, null); // at: three
        else rest();
    }

    static void rest() {
        cuLaunchKernel(Gpu.SPIN, 1, 1, 1, 1, 1, 1, 0, null, Gpu.NO_TIME, null); // at: two
    }
}
