package probe;

/** Methods for --entry. */
class Entries {
    static final long TWO_SLOT_CONSTANT = 1L << 40;

    static int status() {
        return 7;
    }

    private static void overloaded() {
        System.out.println("none");
    }

    private static void overloaded(String[] args) {
        System.out.println(String.join("|", args));
    }

    static void needsNumber(int number) {}

    /** Only Java 25 and later can start this. */
    void main() {}

    static class Broken {
        static final int VALUE = Integer.parseInt("x");

        static void run() {}
    }
}
