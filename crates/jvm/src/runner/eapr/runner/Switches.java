package eapr.runner;

import java.io.IOException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;

/**
 * What a class with switches calls. At most one switch is on. A run may record the switches that would have changed
 * it, and the values of variables; both go to the driver as if they were lines. {@code probe/switches.rs} reads them.
 */
public final class Switches {
    static final int NONE = -1;
    /** The switches of a jump, in the order of their numbers. */
    static final String[] OF_JUMP = {"force", "force", "invert", "boundary", "watch"};
    static final int WATCH = 4;

    private static final int JUMPS = 0;
    private static final int FALLS = 1;
    private static final int INVERT = 2;
    private static final int BOUNDARY = 3;
    private static final int MOST_VALUES = 20_000;

    private static int active = NONE;
    private static boolean recording;
    private static int[] lineIds;
    private static int valuesLeft;
    private static KeptLoader kept;
    private static int generation;

    private Switches() {}

    /** Comes before each run. The classes are loaded again only if the driver names another generation. */
    static void prepare(Program program, Request request) throws IOException {
        int wanted = request.integer();
        active = request.integer();
        recording = request.flag();
        valuesLeft = MOST_VALUES;
        if (kept == null || kept.isClosed || generation != wanted) {
            generation = wanted;
            kept = load(program, request);
        }
        KeptLoader.current = kept;
    }

    private static KeptLoader load(Program program, Request request) throws IOException {
        List<String> firstClasses = request.strings();
        // Each is a kind, a line and a class.
        List<String> names = new ArrayList<>();
        Map<String, byte[]> replaced = new HashMap<>();
        for (int classes = request.integer(); classes > 0; classes--) {
            String name = request.string();
            Set<Integer> lines = new HashSet<>();
            for (int left = request.integer(); left > 0; left--) {
                lines.add(request.integer());
            }
            replaced.put(name, SwitchWriter.write(name, program.classBytes(name), lines, names));
        }
        lineIds = new int[names.size()];
        for (int number = 0; number < lineIds.length; number++) {
            lineIds[number] = Lines.id(names.get(number), number);
        }
        return new KeptLoader(program, replaced, firstClasses);
    }

    static boolean isAnyOn() {
        return active != NONE;
    }

    /** A class is initialised once for all trials, so no switch acts there. */
    public static boolean isOn(int number) {
        if (recording && !Probe.initialising()) {
            Probe.cover(lineIds[number]);
        }
        return number == active && !Probe.initialising();
    }

    /** Stands in for a jump that compares two ints. */
    public static boolean jumps(int left, int right, int opcode, int first) {
        boolean usually;
        switch (opcode) {
            case Opcodes.IF_ICMPEQ: usually = left == right; break;
            case Opcodes.IF_ICMPNE: usually = left != right; break;
            case Opcodes.IF_ICMPLT: usually = left < right; break;
            case Opcodes.IF_ICMPGE: usually = left >= right; break;
            case Opcodes.IF_ICMPGT: usually = left > right; break;
            default: usually = left <= right;
        }
        if (!recording && (active < first || active > first + BOUNDARY)) {
            return usually;
        }
        boolean isAtBoundary = left == right && opcode > Opcodes.IF_ICMPNE;
        return usually ^ (isOn(first + (usually ? FALLS : JUMPS)) | isOn(first + INVERT) | (isAtBoundary && isOn(first + BOUNDARY)));
    }

    /** Stands in for a jump that compares two references. */
    public static boolean jumps(Object left, Object right, int opcode, int first) {
        return jumps(left == right ? 0 : 1, 0, opcode == Opcodes.IF_ACMPEQ ? Opcodes.IF_ICMPEQ : Opcodes.IF_ICMPNE, first);
    }

    public static boolean isWatched(int number) {
        return number == active;
    }

    public static void see(long value, int variable) {
        see(Long.valueOf(value), variable);
    }

    public static void see(double value, int variable) {
        see(Double.valueOf(value), variable);
    }

    /** Notes what a condition could test of a value. It runs none of the project's code. */
    public static void see(Object value, int variable) {
        String seen = value == null ? "null" : "object";
        if (value != null && value.getClass().isArray()) {
            seen = Integer.toString(Array.getLength(value));
        } else if (value != null && value.getClass().getClassLoader() == null) {
            if (value instanceof Number || value instanceof Boolean || value instanceof Character) {
                seen = value.toString();
            } else if (value instanceof CharSequence) {
                seen = Integer.toString(((CharSequence) value).length());
            } else if (value instanceof ArrayList || value instanceof HashSet) {
                seen = Integer.toString(((Collection<?>) value).size());
            } else if (value instanceof HashMap) {
                seen = Integer.toString(((Map<?, ?>) value).size());
            }
        }
        // Once there are too many to tell, the driver hears only that.
        Probe.cover(valuesLeft-- > 0 ? Lines.id("seen " + seen, variable) : Lines.id("unseen", 0));
        valuesLeft = Math.max(valuesLeft, 0);
    }
}
