// 40 launches of `spin`.

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.Test;

class ManyLaunchesTest {
    @Test
    void finish() throws IOException {
        Spin.launch(40);
        assertEquals(CUresult.CUDA_SUCCESS, cuCtxSynchronize());
    }
}
