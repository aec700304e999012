package eapr.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers source lines for the probes. The driver is told of each number once. */
final class Lines {
    private static final Map<String, Map<Integer, Integer>> IDS = new HashMap<>();
    private static final List<String> NEW_CLASSES = new ArrayList<>();
    private static final List<Integer> NEW_LINES = new ArrayList<>();
    private static final List<List<Integer>> GROUPS = new ArrayList<>();
    private static int count;

    private Lines() {}

    static synchronized int id(String className, int line) {
        return IDS.computeIfAbsent(className, unused -> new HashMap<>()).computeIfAbsent(line, unused -> {
            NEW_CLASSES.add(className);
            NEW_LINES.add(line);
            Probe.makeRoom(count);
            return count++;
        });
    }

    /** Numbers a list of lines, which may be filled afterwards. */
    static synchronized int addGroup(List<Integer> lines) {
        GROUPS.add(lines);
        return GROUPS.size() - 1;
    }

    static synchronized List<Integer> group(int number) {
        return GROUPS.get(number);
    }

    static synchronized void describeNew(Reply reply) {
        reply.integer(NEW_LINES.size());
        for (int i = 0; i < NEW_LINES.size(); i++) {
            reply.string(NEW_CLASSES.get(i)).integer(NEW_LINES.get(i));
        }
        NEW_CLASSES.clear();
        NEW_LINES.clear();
    }
}
