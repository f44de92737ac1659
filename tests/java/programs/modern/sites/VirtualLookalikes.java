package sites;

/** After a yield, the frames that tell these stacks apart are on the heap. See Lookalikes for the output. */
public class VirtualLookalikes {
    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        for (int i = 0; i < 4; i++) {
            Lookalikes.launch();
            Thread.yield();
        }
    }

    static void work() {
        for (int i = 0; i < 10; i++) {
            descend(40);
            descend(40);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Gpu.enter();
        for (int i = 0; i < 30; i++) {
            Thread virtual = Thread.startVirtualThread(VirtualLookalikes::work);
            work();
            virtual.join();
        }
        Lookalikes.print();
    }
}
