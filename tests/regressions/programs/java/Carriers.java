// Work on one queue, carried by threads that differ from run to run: Carriers KIND [changed]
// `changed` swaps two steps of sequential work. Where threads share the queue, it alters one task's value.

import static org.jocl.CL.*;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import org.jocl.*;

final class Carriers extends OpenCLDevice {
    static final cl_program program = build();
    static final cl_kernel put = clCreateKernel(program, "put", null), flip = clCreateKernel(program, "flip", null);
    static final cl_command_queue queue = clCreateCommandQueueWithProperties(CONTEXT, DEVICE, null, null);
    static final cl_mem data = buffer(), other = buffer();
    static boolean changed;

    public static void main(String[] args) throws Exception {
        changed = args.length > 1;
        ExecutorService pool = Executors.newFixedThreadPool(4);
        try {
            switch (args[0]) {
                case "virtual" -> onAVirtualThread(steps());
                case "coroutine" -> Coroutine.run(steps());
                case "pool" -> {
                    for (Runnable step : steps()) pool.submit(step).get();
                }
                case "shared-by-threads" -> shareBetweenThreads();
                case "shared-by-tasks" -> shareBetweenTasks(pool);
                default -> throw new IllegalArgumentException(args[0]);
            }
        } finally {
            pool.shutdown();
        }
        System.out.println("DONE");
    }

    static List<Runnable> steps() {
        Pointer source = direct(), result = direct();
        List<Runnable> round = List.of(
                () -> clEnqueueFillBuffer(queue, other, ints(1), 4, 0, BYTES, 0, null, null),
                () -> clEnqueueWriteBuffer(queue, data, false, 0, BYTES, source, 0, null, null),
                () -> clEnqueueNDRangeKernel(queue, with(put, data, 2), 1, null, HALF_OF_THEM, null, 0, null, null),
                () -> clEnqueueNDRangeKernel(queue, with(flip, data, other), 1, null, ALL, null, 0, null, null),
                () -> clEnqueueCopyBuffer(queue, other, data, 0, HALF, HALF, 0, null, null),
                () -> clEnqueueReadBuffer(queue, data, true, 0, BYTES, result, 0, null, null));
        List<Runnable> steps = new ArrayList<>();
        for (int i = 0; i < 5; i++) steps.addAll(round);
        if (changed) Collections.swap(steps, 14, 15);
        return steps;
    }

    /** It needs Java 21. Other virtual threads compete for the carriers, so this one moves between them. */
    static void onAVirtualThread(List<Runnable> steps) throws Exception {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "4");
        var threads = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Future<?> work = threads.submit(() -> {
            for (Runnable step : steps) {
                step.run();
                dawdle();
            }
        });
        for (int i = 0; i < 8; i++)
            threads.submit(() -> {
                while (!work.isDone()) dawdle();
            });
        work.get();
    }

    /** Each thread has a buffer, a kernel and a size of its own. */
    static void shareBetweenThreads() {
        Phaser start = new Phaser(4);
        CompletableFuture<?>[] threads = new CompletableFuture<?>[4];
        for (int i = 0; i < threads.length; i++) {
            int number = i;
            threads[i] = CompletableFuture.runAsync(() -> {
                start.arriveAndAwaitAdvance();
                cl_mem own = buffer();
                cl_kernel kernel = clCreateKernel(program, "put", null);
                for (int turn = 0; turn < 5; turn++) {
                    dawdle();
                    task(kernel, own, 4 * turn + number);
                }
            }, task -> new Thread(task).start());
        }
        CompletableFuture.allOf(threads).join();
    }

    /** The tasks share the buffer and the kernel, and get the lock in any order. */
    static void shareBetweenTasks(ExecutorService pool) {
        CompletableFuture<?>[] tasks = new CompletableFuture<?>[20];
        for (int i = 0; i < tasks.length; i++) {
            int number = i;
            tasks[i] = CompletableFuture.runAsync(() -> {
                dawdle();
                synchronized (queue) {
                    task(put, data, number);
                }
            }, pool);
        }
        CompletableFuture.allOf(tasks).join();
    }

    static void task(cl_kernel kernel, cl_mem buffer, int number) {
        with(kernel, buffer, changed && number == 7 ? 100 : number);
        clEnqueueFillBuffer(queue, buffer, ints(0), 4, 0, BYTES, 0, null, null);
        clEnqueueNDRangeKernel(queue, kernel, 1, null, HALF_OF_THEM, null, 0, null, null);
        clEnqueueReadBuffer(queue, buffer, true, 0, QUARTER * (1 + number % 4), direct(), 0, null, null);
    }

    static cl_mem buffer() {
        return clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, BYTES, null, null);
    }

    static void dawdle() {
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(100_000, 2_000_000));
    }
}
