/// <summary>The host's side of the scenarios' data.</summary>
static class Vectors
{
    public const int Count = 1024, Bytes = Count * sizeof(float), Block = 256;
    public static readonly float[] A = Vector(i => i), B = Vector(i => 2 * i + 1), Doubled = Vector(i => 2 * i);

    /// <summary>What `scale` makes of A.</summary>
    public static readonly float[] Scaled = Vector(i => i is >= 66 and < 66 + Block ? 7 - 1.5f * i : i);

    /// <summary>The shape of A as an image.</summary>
    public const int Width = 64, Height = 16, Tile = 8;
    public static readonly float[] Transposed = Vector(i => i % Height * Width + i / Height);

    public static float[] Vector(Func<int, float> element) => Enumerable.Range(0, Count).Select(element).ToArray();
}
