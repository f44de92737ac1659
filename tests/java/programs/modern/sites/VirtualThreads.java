package sites;

import java.util.concurrent.Executors;

/** 100 virtual threads launch 10 times from each of two lines, and may change carriers in between. */
public class VirtualThreads {
    public static void main(String[] args) {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 100; i++) threads.execute(VirtualThreads::work);
        }
    }

    static void work() {
        for (int i = 0; i < 10; i++) {
            Gpu.enter();
            Gpu.launch(); // at: before-yield
            Thread.yield();
            Gpu.enter();
            Gpu.launch(); // at: after-yield
        }
    }
}
