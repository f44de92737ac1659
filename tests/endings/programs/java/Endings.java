// Queues work, and ends without waiting for it: Endings cuda|opencl|both ENDING MILLISECONDS WIDTHS
// On each API, 1 launch of `spin` finishes first. Then come 200 that take MILLISECONDS in all, in WIDTHS sizes.

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import sun.misc.Unsafe;

public class Endings {
    static final int LAUNCHES = 200, STREAMING_THREADS = 4;

    static Endings nothing;
    static int zero, sink;
    int field;

    static native void segfault();

    static native void abort();

    static native void failAssertion();

    public static void main(String[] args) throws Exception {
        String api = args[0], ending = args[1];
        long nanoseconds = Long.parseLong(args[2]) * 1_000_000 / LAUNCHES;
        int widths = Integer.parseInt(args[3]);
        System.loadLibrary("crashes");
        // The first call of each is slow, and the queue would run down meanwhile.
        String queued = "queued by " + ProcessHandle.current().pid() + " at ";
        Unsafe unsafe = unsafe();

        List<Device> devices = new ArrayList<>();
        if (!api.equals("opencl")) devices.add(new CudaDevice());
        if (!api.equals("cuda")) devices.add(new OpenCLDevice());
        List<Device.Queue> queues = devices.stream().map(Device::newQueue).toList();
        for (Device.Queue queue : queues) {
            queue.spin(0, 1);
            queue.finish();
        }
        provokeSignals();

        for (int i = 0; i < LAUNCHES; i++) {
            for (Device.Queue queue : queues) queue.spin(nanoseconds, 1 + i % widths);
        }
        System.out.println(queued.concat(Long.toString(System.currentTimeMillis())));

        switch (ending) {
            case "return" -> {}
            case "exit" -> System.exit(3);
            case "halt" -> Runtime.getRuntime().halt(4);
            case "release" -> {
                for (Device.Queue queue : queues) queue.release();
                for (Device device : devices) device.release();
            }
            case "throw" -> throw new IllegalStateException("nobody catches this");
            case "managed-segfault" -> unsafe.putInt(8, 1);
            case "native-segfault" -> segfault();
            case "abort" -> abort();
            case "assert" -> failAssertion();
            case "wait" -> Thread.sleep(Long.MAX_VALUE);
            case "idle" -> {
                for (Device.Queue queue : queues) queue.finish();
                Thread.sleep(250);
                System.out.println("idle");
                Thread.sleep(Long.MAX_VALUE);
            }
            case "stream" -> {
                for (int i = 0; i < STREAMING_THREADS; i++) {
                    Device device = devices.get(i % devices.size());
                    new Thread(() -> stream(device.newQueue())).start();
                }
            }
            default -> throw new IllegalArgumentException(ending);
        }
    }

    /** The JVM finds each of these by a signal, so a driver or a profiler that takes its handlers breaks them. */
    static void provokeSignals() {
        for (Runnable action : List.<Runnable>of(() -> sink = nothing.field, () -> sink = 7 / zero)) {
            try {
                action.run();
            } catch (NullPointerException | ArithmeticException expected) {
                System.out.println("caught " + expected.getClass().getSimpleName());
            }
        }
    }

    static final Phaser ALL_BUILT = new Phaser(STREAMING_THREADS);

    static void stream(Device.Queue queue) {
        ALL_BUILT.arriveAndAwaitAdvance(); // PoCL crashes a process that exits while a thread builds a program.
        while (true) {
            for (int i = 0; i < LAUNCHES; i++) queue.spin(20_000, 1);
            System.out.println("batch");
            queue.finish();
        }
    }

    static Unsafe unsafe() throws ReflectiveOperationException {
        var field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (Unsafe) field.get(null);
    }
}
