// Makes COUNT launches of `spin`, starts the commands side by side, and waits: Parent COUNT [-- COMMAND...]...
// Like many test runners, it passes no signal on. Its status is the highest of theirs.

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

public class Parent {
    public static void main(String[] args) throws IOException, InterruptedException {
        int count = Integer.parseInt(args[0]);
        if (count > 0) Spin.launch(count);

        List<List<String>> commands = new ArrayList<>();
        for (String word : List.of(args).subList(1, args.length)) {
            if (word.equals("--")) commands.add(new ArrayList<>());
            else commands.get(commands.size() - 1).add(word);
        }
        List<Process> children = new ArrayList<>();
        for (List<String> command : commands) children.add(new ProcessBuilder(command).inheritIO().start());

        int status = 0;
        for (Process child : children) status = Math.max(status, child.waitFor());
        System.exit(status);
    }
}
