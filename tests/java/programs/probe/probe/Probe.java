package probe;

import java.io.IOException;
import java.nio.file.Path;
import java.util.TreeMap;

/** Shows one thing that a program can observe of its launcher. The first argument says which. */
public class Probe {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "arguments" -> {
                for (String argument : args) System.out.println(argument.chars().boxed().toList());
            }
            case "surroundings" -> surroundings();
            case "environment" -> new TreeMap<>(System.getenv()).forEach((k, v) -> System.out.println(k + "=" + v));
            case "property" -> System.out.println(System.getProperty(args[1]));
            case "process" -> System.out.println(Path.of("/proc/self/exe").toRealPath());
            case "copy" -> System.in.transferTo(System.out);
            case "exit" -> System.exit(Integer.parseInt(args[1]));
            case "halt" -> Runtime.getRuntime().halt(Integer.parseInt(args[1]));
            case "throw" -> throw new IllegalStateException("outer", new IOException("inner"));
            case "threads" -> threads();
            case "wait" -> await();
            case "recurse" -> System.out.println(recurse(200_000));
            case "open" -> System.out.println(java.util.ArrayList.class.getDeclaredField("size").trySetAccessible());
            case "dependency" -> System.out.println(Class.forName("greeter.Greeter"));
            case "load" -> System.load(args[1]);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void surroundings() {
        Thread thread = Thread.currentThread();
        System.out.println(Path.of("").toAbsolutePath());
        System.out.println(thread.getName() + " " + thread.isDaemon() + " " + thread.getStackTrace().length);
        new TreeMap<>(System.getProperties()).forEach((name, value) -> System.out.println(name + "=" + value));
    }

    /** A thread that outlives main must finish, a daemon must not be waited for, and the hook comes last. */
    static void threads() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread main = Thread.currentThread(), daemon = new Thread(() -> join(Thread.currentThread()));
        daemon.setDaemon(true);
        daemon.start();
        new Thread(() -> {
            join(main);
            System.out.println("outlived main");
        }).start();
    }

    static void await() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("ready");
        join(Thread.currentThread());
    }

    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException error) {
            System.out.println("interrupted");
        }
    }

    static int recurse(int depth) {
        return depth == 0 ? 0 : 1 + recurse(depth - 1);
    }
}
