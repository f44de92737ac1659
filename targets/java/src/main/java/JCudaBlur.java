// Blurs the frames of a film with JCuda. `slow` does it with SlowBlur, and `fixed` with FixedBlur, which
// follows the advice that the first one gets. The code of one item applies that fix alone. 4,000 launches of `blur`.

import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.*;

public abstract class JCudaBlur {
    static final int FRAMES = 400, SIDE = 256, RADIUS = 7, PASSES = 10, BLOCK = 256;
    static final int ROW_BYTES = SIDE * Sizeof.FLOAT, FRAME_BYTES = SIDE * ROW_BYTES;

    final CUfunction kernel = new CUfunction();
    final CUdeviceptr image = new CUdeviceptr(), scratch = new CUdeviceptr();

    /** Blurs a frame in place. */
    abstract void blur(float[][] frame);

    public static void main(String[] args) throws IOException {
        if (args.length != 1 || !args[0].matches("slow|fixed|tiny-copies|small-grid")) {
            System.err.println("Usage: JCudaBlur slow|fixed|tiny-copies|small-grid");
            System.exit(2);
        }
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);
        JCudaBlur filter = args[0].equals("slow") ? new SlowBlur()
                : args[0].equals("fixed") ? new FixedBlur() : new PartlyFixedBlur(args[0]);
        filter.load();

        long start = System.nanoTime();
        boolean passed = filter.blurFilm();
        System.out.printf("%s in %d ms%n", passed ? "PASSED" : "FAILED", (System.nanoTime() - start) / 1_000_000);
        cuCtxDestroy(context);
        System.exit(passed ? 0 : 1);
    }

    void load() throws IOException {
        CUmodule module = new CUmodule();
        try (var ptx = JCudaBlur.class.getResourceAsStream("kernels.ptx")) {
            cuModuleLoadData(module, new String(ptx.readAllBytes(), StandardCharsets.US_ASCII));
        }
        cuModuleGetFunction(kernel, module, "blur");
        cuMemAlloc(image, FRAME_BYTES);
        cuMemAlloc(scratch, FRAME_BYTES);
    }

    /** The film shows a moving dot, whose blurred image is known. */
    boolean blurFilm() {
        float[][] frame = new float[SIDE][SIDE];
        double[] spread = spread();
        boolean passed = true;
        for (int number = 0; number < FRAMES; number++) {
            int dot = number % SIDE;
            for (float[] row : frame) Arrays.fill(row, 0);
            frame[dot][dot] = 1;
            blur(frame);
            for (int y = 0; y < SIDE; y++) {
                passed &= Math.abs(frame[y][dot] - spread[0] * spread[(y - dot) & (SIDE - 1)]) < 1e-7;
            }
        }
        return passed;
    }

    /** What the passes make of a dot at 0, in one dimension. */
    static double[] spread() {
        double[] line = new double[SIDE];
        line[0] = 1;
        for (int pass = 0; pass < PASSES; pass++) {
            double[] next = new double[SIDE];
            for (int x = 0; x < SIDE; x++) {
                for (int dx = -RADIUS; dx <= RADIUS; dx++) next[x] += line[(x + dx) & (SIDE - 1)] / (2 * RADIUS + 1);
            }
            line = next;
        }
        return line;
    }

    /** The passes go back and forth, so an even number of them ends in `image`. */
    Pointer arguments(int pass) {
        CUdeviceptr in = pass % 2 == 0 ? image : scratch, out = pass % 2 == 0 ? scratch : image;
        return Pointer.to(Pointer.to(new int[] {SIDE}), Pointer.to(new int[] {RADIUS}), Pointer.to(in), Pointer.to(out));
    }
}
