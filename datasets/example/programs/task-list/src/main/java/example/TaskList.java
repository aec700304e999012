package example;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Things to do, in the order in which they were added. */
public final class TaskList {
    private final List<String> tasks = new ArrayList<>();
    private final Set<String> done = new HashSet<>();

    public TaskList add(String task) {
        tasks.add(task);
        return this;
    }

    public TaskList finish(String task) {
        done.add(task);
        return this;
    }

    /** Forgets the finished tasks and returns how many there were. */
    public int tidy() {
        int removed = 0;
        for (String task : tasks) {
            if (done.remove(task)) {
                tasks.remove(task);
                removed++;
            }
        }
        return removed;
    }

    @Override
    public String toString() {
        return String.join(", ", tasks);
    }
}
