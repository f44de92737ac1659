// Phases NAME: launches `spin` inside ranges. Phases/Phases.cs does the same with activities.

import static jcuda.driver.JCudaDriver.*;

import interopprof.Range;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jcuda.Pointer;
import jcuda.driver.*;

@SuppressWarnings("try")
public class Phases {
    static final int MILLISECOND = 1_000_000;
    static CUcontext context;
    static CUfunction spin;
    static volatile long sink;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("no-gpu")) {
            try (Range outer = Range.open("outer"); Range unnamed = Range.open(null)) {
                unnamed.close();
            }
            System.out.println("done");
            return;
        }
        if (args[0].equals("late")) {
            Files.copy(Paths.get(args[1]), Paths.get("late.jar"));
            System.out.println(Class.forName("interopprof.Range"));
            return;
        }
        try (Range range = Range.open("set-up \u00e9\ud83d\ude80")) {
            setUp();
        }
        if (args[0].equals("steps")) steps();
        if (args[0].equals("threads")) requests(Executors.newCachedThreadPool());
        if (args[0].equals("flows")) requests((ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
        if (args[0].equals("crash")) {
            Range.open("last");
            launch(3, 1000);
            Runtime.getRuntime().halt(7);
        }
    }

    static void setUp() {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        cuCtxCreate(context = new CUcontext(), 0, device);
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, new Scanner(Phases.class.getResourceAsStream("kernels.ptx")).useDelimiter("\\A").next());
        cuModuleGetFunction(spin = new CUfunction(), module, "spin");
        launch(1, 1000);
    }

    static void launch(int count, long nanoseconds) {
        cuCtxSetCurrent(context);
        for (int i = 0; i < count; i++) cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, Pointer.to(Pointer.to(new long[] {nanoseconds})), null);
    }

    static void steps() {
        try (Range all = Range.open("all")) {
            for (int turn = 1; turn <= 20; turn++) {
                try (Range step = Range.open("step")) {
                    if (turn == 13) rebuild();
                    launch(2, MILLISECOND / 2);
                    cuCtxSynchronize();
                }
                launch(1, 1000);
            }
        }
        try (Range range = Range.open("enqueue")) {
            launch(1, 40 * MILLISECOND);
        }
        cuCtxSynchronize();
    }

    static void rebuild() {
        for (long start = System.nanoTime(); System.nanoTime() - start < 300 * MILLISECOND; ) scramble();
        launch(3, 1000);
    }

    static void scramble() {
        long value = sink;
        for (int i = 0; i < 50_000; i++) value = value * 6364136223846793005L + (value >>> 7) + i;
        sink = value;
    }

    /** Request N launches 5 N times, and 5 times more in a range inside it. One more task is in no range. */
    static void requests(ExecutorService pool) throws Exception {
        List<Callable<Object>> tasks = new ArrayList<>();
        for (int number = 1; number <= 4; number++) {
            int each = number;
            tasks.add(() -> {
                try (Range request = Range.open("request " + each)) {
                    try (Range inner = Range.open("inner")) {
                        launchSlowly(1);
                    }
                    return launchSlowly(each);
                }
            });
        }
        tasks.add(() -> launchSlowly(7));
        for (Future<Object> result : pool.invokeAll(tasks)) result.get();
        pool.shutdown();
    }

    static Object launchSlowly(int each) throws InterruptedException {
        for (int i = 0; i < 5; i++) {
            Thread.sleep(4);
            launch(each, 1000);
        }
        return null;
    }
}
