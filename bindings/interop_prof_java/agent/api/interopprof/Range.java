package interopprof;

import java.util.function.LongConsumer;
import java.util.function.ToLongBiFunction;

/**
 * Names a phase of a program for interop-prof. Without the profiler it does nothing.
 *
 * <pre>try (Range range = Range.open("step")) { ... }</pre>
 *
 * <p>A range owns the GPU work that its thread submits until it is closed, whenever that work runs.
 */
public final class Range implements AutoCloseable {
    private static final Range NONE = new Range(0);
    private static final Object RECORDER = findRecorder();

    private long id;

    private Range(long id) {
        this.id = id;
    }

    /** Opens a range on the calling thread. Ranges of one name are the turns of one phase. */
    public static Range open(String name) {
        return open(name, null);
    }

    /** A range that has a runner's name owns the work of every thread. */
    @SuppressWarnings("unchecked")
    static Range open(String name, String runner) {
        if (RECORDER == null) return NONE;
        return new Range(((ToLongBiFunction<String, String>) RECORDER).applyAsLong(String.valueOf(name), runner));
    }

    /** Ends the range. Closing it again does nothing. */
    @Override
    public void close() {
        if (id == 0) return;
        ((LongConsumer) RECORDER).accept(id);
        id = 0;
    }

    /** Programs keep old copies of this class, so every release's Recorder has this name and these interfaces. */
    private static Object findRecorder() {
        try {
            return findClass("interopprof.Recorder").getConstructor().newInstance();
        } catch (ReflectiveOperationException | SecurityException notProfiled) {
            return null;
        }
    }

    private static Class<?> findClass(String name) throws ClassNotFoundException {
        try {
            return Class.forName(name, true, null);
        } catch (SecurityException mayNotAskTheBootstrapLoader) {
            return Class.forName(name);
        }
    }
}
