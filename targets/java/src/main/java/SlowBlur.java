import static jcuda.driver.JCudaDriver.*;

import jcuda.Pointer;

/** Deliberately slow: it copies row by row, and its grid suits a much smaller GPU. */
class SlowBlur extends JCudaBlur {
    static final int GRID = 8;

    @Override
    void blur(float[][] frame) {
        for (int y = 0; y < SIDE; y++) {
            cuMemcpyHtoD(image.withByteOffset(y * ROW_BYTES), Pointer.to(frame[y]), ROW_BYTES);
        }
        for (int pass = 0; pass < PASSES; pass++) {
            cuLaunchKernel(kernel, GRID, 1, 1, BLOCK, 1, 1, 0, null, arguments(pass), null);
        }
        for (int y = 0; y < SIDE; y++) {
            cuMemcpyDtoH(Pointer.to(frame[y]), image.withByteOffset(y * ROW_BYTES), ROW_BYTES);
        }
    }
}
