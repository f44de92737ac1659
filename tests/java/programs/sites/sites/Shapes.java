package sites;

import java.util.function.Consumer;

/** Launches from the methods that javac renames or adds. */
public class Shapes implements Consumer<String> {
    static {
        Gpu.launch(); // at: initialiser
    }

    Shapes() {
        Gpu.launch(); // at: constructor
    }

    @Override
    public void accept(String text) {
        Runnable lambda = () -> Gpu.launch(); // at: lambda
        lambda.run(); // at: accept
    }

    static void größe𝛑() {
        Gpu.launch(); // at: unicode
    }

    public static void main(String[] args) {
        Consumer<String> bridged = new Shapes();
        bridged.accept(""); // at: bridged
        größe𝛑();
    }
}
