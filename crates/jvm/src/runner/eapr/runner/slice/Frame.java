package eapr.runner.slice;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;

/** The shadow of one running method of the test source: an origin in place of each value. */
final class Frame {
    /** Null for a static initialiser of the main source, whose work is no call's. */
    final Code code;
    /** The call under which this method runs, or null if the test framework called it. */
    final Origin caller;
    /** Of the instruction that is running. Whatever the program reads meanwhile is added to it. */
    Origin running;

    private final Origin entry;
    private final List<Origin> stack = new ArrayList<>();
    private final Map<Integer, Origin> locals = new HashMap<>();
    /** The last decision of each branch, oldest first. */
    private final Map<Instruction, Origin> decisions = new LinkedHashMap<>();

    Frame(Code code, Origin caller) {
        this.code = code;
        this.caller = caller;
        entry = new Origin().add(caller);
    }

    void step(Instruction instruction) {
        if (instruction.opensHandler) {
            stack.clear();
            stack.add(running);
        }
        List<Origin> top = stack.subList(Math.max(0, stack.size() - instruction.pops), stack.size());
        Origin[] operands = top.toArray(new Origin[instruction.pops]);
        top.clear();
        String shuffle = instruction.shuffle();
        if (shuffle != null) {
            shuffle.chars().forEach(slot -> stack.add(operands[slot - '0']));
            return;
        }

        running = new Origin().add(entry).add(lastDecision(instruction));
        for (Origin operand : operands) {
            running.add(operand);
        }
        int opcode = instruction.opcode;
        if (opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD || opcode == Opcodes.IINC) {
            running.add(locals.get(instruction.variable));
        }
        if (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE || opcode == Opcodes.IINC) {
            locals.put(instruction.variable, running);
        } else if (instruction.callee != null) {
            running.sites.set(instruction.site);
            // javac leaves a copy of the new object under its constructor's operands.
            if (instruction.callee.startsWith("new ") && !stack.isEmpty()) {
                stack.set(stack.size() - 1, running);
            }
        } else if (!instruction.targets.isEmpty()) {
            decisions.remove(instruction);
            decisions.put(instruction, running);
        } else if (instruction.isReturn() && opcode != Opcodes.RETURN && caller != null) {
            caller.add(running);
        }
        for (int slot = 0; slot < instruction.pushes; slot++) {
            stack.add(running);
        }
    }

    private Origin lastDecision(Instruction instruction) {
        Origin last = null;
        if (!instruction.controllers.isEmpty()) {
            for (Map.Entry<Instruction, Origin> decision : decisions.entrySet()) {
                if (instruction.controllers.contains(decision.getKey())) {
                    last = decision.getValue();
                }
            }
        }
        return last;
    }
}
