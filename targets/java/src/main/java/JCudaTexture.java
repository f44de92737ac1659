// Puts an image in a CUDA array, reads it back, and transposes it through a texture object.
// 1 launch of `transpose`; 1 HtoA, 1 AtoH and 1 DtoH copy, of 131,072 bytes each.

import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.*;

public class JCudaTexture {
    static final int WIDTH = 256, HEIGHT = 128, PIXELS = WIDTH * HEIGHT, TILE = 16;

    public static void main(String[] args) throws IOException {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);

        float[] image = new float[PIXELS];
        for (int i = 0; i < PIXELS; i++) image[i] = i + 1;
        CUarray array = upload(image);
        float[] readBack = download(array), transposed = transpose(array);
        cuArrayDestroy(array);
        cuCtxDestroy(context);

        boolean passed = Arrays.equals(readBack, image)
                && IntStream.range(0, PIXELS).allMatch(i -> transposed[i % WIDTH * HEIGHT + i / WIDTH] == image[i]);
        System.out.println(passed ? "PASSED" : "FAILED");
        System.exit(passed ? 0 : 1);
    }

    static CUarray upload(float[] image) {
        CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
        shape.Width = WIDTH;
        shape.Height = HEIGHT;
        shape.Format = CUarray_format.CU_AD_FORMAT_FLOAT;
        shape.NumChannels = 1;
        CUarray array = new CUarray();
        cuArrayCreate(array, shape);

        CUDA_MEMCPY2D copy = wholeImage();
        copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
        copy.srcHost = Pointer.to(image);
        copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_ARRAY;
        copy.dstArray = array;
        cuMemcpy2D(copy);
        return array;
    }

    static float[] download(CUarray array) {
        float[] image = new float[PIXELS];
        CUDA_MEMCPY2D copy = wholeImage();
        copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_ARRAY;
        copy.srcArray = array;
        copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
        copy.dstHost = Pointer.to(image);
        cuMemcpy2D(copy);
        return image;
    }

    static CUDA_MEMCPY2D wholeImage() {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.WidthInBytes = copy.srcPitch = copy.dstPitch = WIDTH * Sizeof.FLOAT;
        copy.Height = HEIGHT;
        return copy;
    }

    static float[] transpose(CUarray array) throws IOException {
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        resource.resType = CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
        resource.array_hArray = array;
        CUtexObject texture = new CUtexObject();
        cuTexObjectCreate(texture, resource, new CUDA_TEXTURE_DESC(), null);
        CUdeviceptr out = new CUdeviceptr();
        cuMemAlloc(out, PIXELS * Sizeof.FLOAT);

        Pointer arguments = Pointer.to(
                Pointer.to(texture), Pointer.to(new int[] {WIDTH}), Pointer.to(new int[] {HEIGHT}), Pointer.to(out));
        cuLaunchKernel(kernel("transpose"), WIDTH / TILE, HEIGHT / TILE, 1, TILE, TILE, 1, 0, null, arguments, null);

        float[] transposed = new float[PIXELS];
        cuMemcpyDtoH(Pointer.to(transposed), out, PIXELS * Sizeof.FLOAT);
        cuMemFree(out);
        cuTexObjectDestroy(texture);
        return transposed;
    }

    static CUfunction kernel(String name) throws IOException {
        CUmodule module = new CUmodule();
        try (var ptx = JCudaTexture.class.getResourceAsStream("kernels.ptx")) {
            cuModuleLoadData(module, new String(ptx.readAllBytes(), StandardCharsets.US_ASCII));
        }
        CUfunction function = new CUfunction();
        cuModuleGetFunction(function, module, name);
        return function;
    }
}
