package conformance;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntToDoubleFunction;

/** The host's side of the scenarios' data. */
final class Vectors {
    static final int COUNT = 1024, BYTES = COUNT * Float.BYTES, BLOCK = 256;
    static final float[] A = vector(COUNT, i -> i), B = vector(COUNT, i -> 2 * i + 1);
    static final float[] DOUBLED = vector(COUNT, i -> 2 * i);
    /** What `scale` makes of A. */
    static final float[] SCALED = vector(COUNT, i -> i >= 66 && i < 66 + BLOCK ? 7 - 1.5 * i : i);

    /** The shape of A as an image. */
    static final int WIDTH = 64, HEIGHT = 16, TILE = 8;
    static final float[] TRANSPOSED = vector(COUNT, i -> i % HEIGHT * WIDTH + i / HEIGHT);

    static float[] vector(int count, IntToDoubleFunction element) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) values[i] = (float) element.applyAsDouble(i);
        return values;
    }

    static ByteBuffer nativeBytes(int count) {
        return ByteBuffer.allocateDirect(count).order(ByteOrder.nativeOrder());
    }
}
