package probe;

/** For the manifest's Launcher-Agent-Class. */
public class Agent {
    public static void agentmain(String options) {
        System.out.println("agent");
    }
}
