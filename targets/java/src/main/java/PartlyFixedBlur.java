import static jcuda.driver.JCudaDriver.*;

import jcuda.Pointer;

/** SlowBlur with one of FixedBlur's changes, to measure what each saves. */
class PartlyFixedBlur extends JCudaBlur {
    final boolean wholeFrames;
    final int grid;
    final float[] flat = new float[SIDE * SIDE];

    PartlyFixedBlur(String advice) {
        wholeFrames = advice.equals("tiny-copies");
        grid = advice.equals("small-grid") ? FixedBlur.GRID : SlowBlur.GRID;
    }

    @Override
    void blur(float[][] frame) {
        for (int y = 0; y < SIDE; y++) {
            if (wholeFrames) System.arraycopy(frame[y], 0, flat, y * SIDE, SIDE);
            else cuMemcpyHtoD(image.withByteOffset(y * ROW_BYTES), Pointer.to(frame[y]), ROW_BYTES);
        }
        if (wholeFrames) cuMemcpyHtoD(image, Pointer.to(flat), FRAME_BYTES);
        for (int pass = 0; pass < PASSES; pass++) {
            cuLaunchKernel(kernel, grid, 1, 1, BLOCK, 1, 1, 0, null, arguments(pass), null);
        }
        if (wholeFrames) cuMemcpyDtoH(Pointer.to(flat), image, FRAME_BYTES);
        for (int y = 0; y < SIDE; y++) {
            if (wholeFrames) System.arraycopy(flat, y * SIDE, frame[y], 0, SIDE);
            else cuMemcpyDtoH(Pointer.to(frame[y]), image.withByteOffset(y * ROW_BYTES), ROW_BYTES);
        }
    }
}
