/** A context on one API, with the kernel `spin` built. */
interface Device {
    interface Queue {
        /** Queues one group of `width` threads, and does not wait for it. */
        void spin(long nanoseconds, int width);

        void finish();

        void release();
    }

    /** A stream or a command queue, for the calling thread. */
    Queue newQueue();

    void release();
}
