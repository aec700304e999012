package eapr.runner;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Which of the {@link Copies} is on, and the class loader that runs it. {@code copies.rs} is the driver's half. */
public final class Candidates {
    private static final int NONE = -1;

    /** For each method that a static initialiser has called, the numbers of its copies. */
    private static final Set<String> IN_INITIALISERS = ConcurrentHashMap.newKeySet();

    /** Of the candidate that is on. A copy that several share reads it. */
    public static int number = NONE;

    private static Map<String, byte[]> classes;
    private static List<String> firstClasses;
    private static KeptLoader kept;
    /** Its copy. */
    private static int active = NONE;
    private static boolean isAfresh;

    private Candidates() {}

    /** Comes before each run. The classes come with it only if they are new to this JVM. */
    static void prepare(Program program, Request request) throws IOException {
        number = request.integer();
        active = request.integer();
        if (request.flag()) {
            classes = request.contents();
            firstClasses = request.strings();
            IN_INITIALISERS.clear();
            if (kept != null) {
                kept.close();
            }
        }
        // A kept class is initialised only once, so a candidate that has a part in that needs a new loader.
        isAfresh = IN_INITIALISERS.stream().anyMatch(numbers -> numbers.contains(" " + active + " "));
        if (!isAfresh && (kept == null || kept.isClosed)) {
            kept = new KeptLoader(program, classes, firstClasses);
        }
        KeptLoader.current = isAfresh ? null : kept;
    }

    /** What a new loader takes in the place of the project's classes. */
    static Map<String, byte[]> classesAfresh() {
        return isAfresh ? classes : Collections.emptyMap();
    }

    static boolean isAnyOn() {
        return active != NONE;
    }

    static void switchOff() {
        active = NONE;
        isAfresh = false;
    }

    /** A method with copies asks this first, with their numbers. */
    public static int active(String numbers) {
        if (Probe.initialising() && !isAfresh) {
            IN_INITIALISERS.add(numbers);
            return NONE;
        }
        return active;
    }
}
