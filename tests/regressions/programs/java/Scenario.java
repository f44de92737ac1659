import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What the programs of both APIs share. */
class Scenario {
    /** A buffer has COUNT ints. A rectangle sees it as ROWS rows of PITCH bytes. */
    static final int COUNT = 1024, BYTES = 4 * COUNT, HALF = BYTES / 2, QUARTER = BYTES / 4, ROWS = 8, PITCH = 512;

    static String change;
    private static boolean changed;

    /** Whether this is the run's one change. */
    static boolean is(String name) {
        changed |= name.equals(change);
        return name.equals(change);
    }

    static void endChanges() {
        if (!changed && !is("none")) throw new IllegalArgumentException(change);
        System.out.println("DONE");
    }

    static String resource(String name) {
        try (InputStream stream = Scenario.class.getResourceAsStream(name)) {
            return new String(stream.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** Long enough for the work to end in practice, which orders nothing. */
    static void pause() throws InterruptedException {
        TimeUnit.MILLISECONDS.sleep(200);
    }

    /** Returns when a new thread has run the task. */
    static void onAnotherThread(Runnable task) {
        CompletableFuture.runAsync(task, each -> new Thread(each).start()).join();
    }
}
