package interopprof;

import java.nio.charset.StandardCharsets;
import java.util.function.LongConsumer;
import java.util.function.ToLongBiFunction;

/** The way from Range to ranges.cpp, which defines this class in the bootstrap loader so that any loader finds it. */
public final class Recorder implements ToLongBiFunction<String, String>, LongConsumer {
    @Override
    public long applyAsLong(String name, String runner) {
        return open(Thread.currentThread(), name.getBytes(StandardCharsets.UTF_8), runner);
    }

    @Override
    public void accept(long id) {
        close(Thread.currentThread(), id);
    }

    private static native long open(Thread thread, byte[] name, String runner);

    private static native void close(Thread thread, long id);
}
