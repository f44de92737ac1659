/// <summary>A context on one API, with the kernel `spin` built.</summary>
interface IDevice
{
    /// <summary>A stream or a command queue, for the calling thread.</summary>
    IQueue NewQueue();

    void Release();
}

interface IQueue
{
    /// <summary>Queues one group of <paramref name="width"/> threads, and does not wait for it.</summary>
    void Spin(long nanoseconds, uint width);

    void Finish();

    void Release();
}
