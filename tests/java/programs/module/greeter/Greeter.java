package greeter;

public class Greeter {
    public static void main(String[] args) {
        System.out.println(Greeter.class.getModule().getName() + " " + String.join("|", args));
    }
}
