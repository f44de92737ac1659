package sites;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.stream.Collectors;

/**
 * Launches from stacks that are easily taken for one another. Each launch's grid is as wide as the number of its
 * stack, as Java itself sees it. At the end come those stacks, and how many times the agent asked JVMTI for one.
 */
public class Lookalikes {
    private static final Map<String, Integer> NUMBERS = new HashMap<>();
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);
    private static Runnable meanwhile = () -> {};

    static void launch() {
        String stack = WALKER.walk(frames -> frames.skip(1)
                .filter(frame -> frame.getClassName().startsWith("sites.") && frame.getLineNumber() > 0)
                .map(frame -> Integer.toString(frame.getLineNumber()))
                .collect(Collectors.joining(" ")));
        int width = number(stack);
        Gpu.enter(); // Only now, since a virtual thread that waited for the lock may have changed its carrier.
        cuLaunchKernel(Gpu.SPIN, width, 1, 1, 1, 1, 1, 0, null, Gpu.NO_TIME, null);
    }

    static synchronized int number(String stack) {
        return NUMBERS.computeIfAbsent(stack, added -> NUMBERS.size() + 1);
    }

    public static class Left implements Runnable {
        public void run() {
            launch();
        }
    }

    public static class Right implements Runnable {
        public void run() {
            launch();
        }
    }

    static void twoLines() {
        launch();
        launch();
    }

    static void recurse(int depth, int turns) {
        if (depth == 0) launch();
        else if (turns % 2 == 0) recurse(depth - 1, turns / 2);
        else recurse(depth - 1, turns / 2);
    }

    /** With a low CompileThreshold, the loop is replaced on the stack. */
    static void mixture(int rounds) throws Exception {
        Runnable[] callees = {new Left(), new Right()};
        var reflected = Lookalikes.class.getDeclaredMethod("twoLines");
        for (int i = 0; i < rounds; i++) {
            twoLines();
            callees[i % 2].run();
            recurse(i % 5, i / 5);
            if (i % 2 == 0) reflected.invoke(null);
            else reflected.invoke(null);
        }
    }

    /** The classes have one shape, so each is likely to get the addresses of the one before. */
    static void unloading() throws Exception {
        for (int i = 0; i < 8; i++) {
            WeakReference<Class<?>> type = runHidden(i % 2 == 0 ? "Left" : "Right");
            while (type.get() != null) System.gc();
        }
    }

    static WeakReference<Class<?>> runHidden(String name) throws Exception {
        try (var file = Lookalikes.class.getResourceAsStream("Lookalikes$" + name + ".class")) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass();
            Runnable task = (Runnable) type.getConstructor().newInstance();
            for (int i = 0; i < 300; i++) task.run();
            return new WeakReference<>(type);
        }
    }

    /** Compiled code counts on this having no subclass. */
    public static class Leaf {
        int step() {
            return 1;
        }
    }

    public static class Subclass extends Leaf {
        @Override
        int step() {
            return 2;
        }
    }

    static void descend(Leaf leaf, int depth, int turns) {
        if (depth == 0) bottom();
        else if (turns % 2 == 0) descend(leaf, depth - leaf.step(), turns / 2);
        else descend(leaf, depth - leaf.step(), turns / 2);
    }

    static void bottom() {
        meanwhile.run();
        for (int i = 0; i < 3; i++) launch();
    }

    /** Two threads wait in the same compiled code, on different lines, while it is deoptimised. */
    static void deoptimising() throws Exception {
        Leaf leaf = new Leaf();
        for (int i = 0; i < 600; i++) descend(leaf, 2, i);
        var phases = new Phaser(3);
        meanwhile = () -> {
            phases.arriveAndAwaitAdvance();
            phases.arriveAndAwaitAdvance();
        };
        Thread[] threads = new Thread[2];
        for (int i = 0; i < threads.length; i++) {
            int turns = 3 * i;
            threads[i] = new Thread(() -> {
                Gpu.enter();
                descend(leaf, 2, turns);
            });
            threads[i].start();
        }
        phases.arriveAndAwaitAdvance();
        Class.forName("sites.Lookalikes$Subclass").getConstructor().newInstance();
        phases.arriveAndAwaitAdvance();
        for (Thread thread : threads) thread.join();
    }

    static void print() {
        NUMBERS.forEach((stack, number) -> System.out.println("stack " + number + " " + stack));
        System.out.println("walks " + Native.walks());
    }

    public static void main(String[] args) throws Exception {
        Gpu.enter();
        Native.countWalks();
        mixture(500);
        unloading();
        deoptimising();
        print();
    }
}
