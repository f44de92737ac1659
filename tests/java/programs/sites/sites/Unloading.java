package sites;

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;

/** Loads two classes of the same shape in turn, 10 times each, and has each unloaded before the next. */
public class Unloading {
    public static class Once implements Runnable {
        public void run() {
            Gpu.launch(); // at: once
        }
    }

    public static class Twice implements Runnable {
        public void run() {
            Gpu.launch(); // at: twice
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20; i++) {
            WeakReference<Class<?>> type = run(i % 2 == 0 ? "Once" : "Twice", 1 + i % 2);
            while (type.get() != null) System.gc();
        }
    }

    static WeakReference<Class<?>> run(String name, int times) throws Exception {
        try (var file = Unloading.class.getResourceAsStream("Unloading$" + name + ".class")) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass();
            Runnable task = (Runnable) type.getConstructor().newInstance();
            for (int i = 0; i < times; i++) task.run();
            return new WeakReference<>(type);
        }
    }
}
