// Prints the nanoseconds that opening and closing an empty range takes, as the median of 21 batches.

import interopprof.Range;
import java.util.Arrays;

public class RangeCost {
    static final int RANGES = 50_000;

    public static void main(String[] args) {
        long[] times = new long[21];
        for (int batch = 0; batch < times.length; batch++) {
            long start = System.nanoTime();
            for (int i = 0; i < RANGES; i++) Range.open("step").close();
            times[batch] = (System.nanoTime() - start) / RANGES;
        }
        Arrays.sort(times);
        System.out.println(times[times.length / 2]);
    }
}
