// Scenes NAME: spends its time in one known way. A comment marks each line that a test expects to be named.

import static jcuda.driver.JCudaDriver.*;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import jcuda.driver.*;

@SuppressWarnings("restricted")
public class Scenes {
    static final long LENGTH = 400_000_000;
    static volatile long sink;

    /** Whether a signal interrupted it. */
    static native boolean nap(int microseconds);

    public static void main(String[] args) throws Exception {
        if (args[0].equals("early")) compute(LENGTH);
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(new CUcontext(), 0, device);
        switch (args[0]) {
            case "early" -> {}
            case "phases" -> phases();
            case "worker" -> join(new Thread(() -> compute(LENGTH)));
            case "virtual" -> ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                    .invoke(null, (Runnable) () -> compute(LENGTH))).join();
            case "bystanders" -> bystanders();
            case "naps" -> naps();
            case "churn" -> churn();
            case "threads" -> Thread.getAllStackTraces().keySet().forEach(each -> System.out.println(each.getName()));
            case "endless" -> {
                compute(LENGTH);
                System.out.println("computed");
                compute(Long.MAX_VALUE);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void compute(long nanoseconds) {
        for (long start = System.nanoTime(); System.nanoTime() - start < nanoseconds; ) sink = scramble(sink);
    }

    /** A counted loop, in which the Parallel collector's JIT would leave no poll. */
    static long scramble(long value) {
        for (int i = 0; i < 50_000; i++) value = value * 6364136223846793005L + (value >>> 7) + i; // at: scramble
        return value;
    }

    static void phases() throws InterruptedException {
        compute(LENGTH); // at: first
        Thread.sleep(LENGTH / 1_000_000); // at: sleep
        compute(LENGTH / 2); // at: second
    }

    static void join(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
    }

    static void bystanders() throws InterruptedException {
        for (int i = 0; i < 40; i++) {
            long pause = i == 0 ? 30_000_000 : Long.MAX_VALUE;
            Thread idle = new Thread(() -> {
                while (true) LockSupport.parkNanos(pause);
            });
            idle.setDaemon(true);
            idle.start();
        }
        new CountDownLatch(1).await(LENGTH, java.util.concurrent.TimeUnit.NANOSECONDS); // at: await
    }

    static void naps() {
        System.loadLibrary("naps");
        int interrupted = 0;
        for (int i = 0; i < Integer.getInteger("naps", 3000); i++) {
            compute(1);
            if (nap(100)) interrupted++;
        }
        System.out.println(interrupted + " interrupted");
    }

    static void churn() throws InterruptedException {
        for (long start = System.nanoTime(); System.nanoTime() - start < 3 * LENGTH; ) {
            Thread[] threads = new Thread[8];
            for (int i = 0; i < threads.length; i++) (threads[i] = new Thread(Scenes::stumble)).start();
            for (Thread thread : threads) thread.join();
        }
        System.out.println("survived");
    }

    static void stumble() {
        for (int i = 0; i < 100; i++) {
            try {
                sink += Integer.parseInt("x" + new byte[10_000].length);
            } catch (NumberFormatException expected) {
                sink++;
            }
        }
    }
}
