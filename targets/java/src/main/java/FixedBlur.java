import static jcuda.driver.JCudaDriver.*;

import jcuda.Pointer;

/** SlowBlur, after following its advice. */
class FixedBlur extends JCudaBlur {
    static final int GRID = (SIDE * SIDE + BLOCK - 1) / BLOCK; // small-grid

    final float[] flat = new float[SIDE * SIDE]; // tiny-copies

    @Override
    void blur(float[][] frame) {
        for (int y = 0; y < SIDE; y++) System.arraycopy(frame[y], 0, flat, y * SIDE, SIDE);
        cuMemcpyHtoD(image, Pointer.to(flat), FRAME_BYTES);
        for (int pass = 0; pass < PASSES; pass++) {
            cuLaunchKernel(kernel, GRID, 1, 1, BLOCK, 1, 1, 0, null, arguments(pass), null);
        }
        cuMemcpyDtoH(Pointer.to(flat), image, FRAME_BYTES);
        for (int y = 0; y < SIDE; y++) System.arraycopy(flat, y * SIDE, frame[y], 0, SIDE);
    }
}
