package eapr.runner.slice;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Label;

/** One method of the test source: its instructions, and the branches that decide whether each of them runs. */
final class Code {
    final String className;
    final boolean isInitialiser;
    final List<Instruction> instructions = new ArrayList<>();

    private final Map<Label, Integer> places = new HashMap<>();
    private final List<Label> handlers = new ArrayList<>();

    Code(String className, boolean isInitialiser) {
        this.className = className;
        this.isInitialiser = isInitialiser;
    }

    void mark(Label label) {
        places.put(label, instructions.size());
    }

    void addHandler(Label label) {
        handlers.add(label);
    }

    /** A branch controls what surely follows one of its ways, but not the branch itself. Exceptions are no ways. */
    void finish() {
        handlers.forEach(label -> instructions.get(places.get(label)).opensHandler = true);
        int count = instructions.size();
        BitSet[] surelyRuns = new BitSet[count];
        for (int at = 0; at < count; at++) {
            surelyRuns[at] = new BitSet();
            surelyRuns[at].set(0, count);
        }
        for (boolean changed = true; changed;) {
            changed = false;
            for (int at = count - 1; at >= 0; at--) {
                BitSet common = new BitSet();
                List<Integer> next = successors(at);
                common.set(0, next.isEmpty() ? 0 : count);
                next.forEach(way -> common.and(surelyRuns[way]));
                common.set(at);
                changed |= !common.equals(surelyRuns[at]);
                surelyRuns[at] = common;
            }
        }
        for (int at = 0; at < count; at++) {
            BitSet controlled = new BitSet();
            successors(at).forEach(way -> controlled.or(surelyRuns[way]));
            controlled.andNot(surelyRuns[at]);
            Instruction branch = instructions.get(at);
            controlled.stream().forEach(other -> instructions.get(other).controllers.add(branch));
        }
    }

    private List<Integer> successors(int at) {
        Instruction instruction = instructions.get(at);
        List<Integer> next = new ArrayList<>();
        instruction.targets.forEach(label -> next.add(places.get(label)));
        if (instruction.fallsThrough() && at + 1 < instructions.size()) {
            next.add(at + 1);
        }
        return next;
    }
}
