package conformance;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** The jar's kernels.ptx and kernels.cl. */
final class Kernels {
    static String text(String extension) {
        try (var file = Kernels.class.getResourceAsStream("/kernels." + extension)) {
            return new String(file.readAllBytes(), StandardCharsets.US_ASCII);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
