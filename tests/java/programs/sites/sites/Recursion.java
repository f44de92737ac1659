package sites;

/** Launches twice under each given number of calls to `descend`. */
public class Recursion {
    public static void main(String[] args) {
        for (int i = 0; i < 2 * args.length; i++) descend(Integer.parseInt(args[i % args.length]));
    }

    static void descend(int calls) {
        if (calls > 1) descend(calls - 1);
        else Gpu.launch();
    }
}
