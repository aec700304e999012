package eapr.runner;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Arrays;
import java.util.Enumeration;

/** What instrumented code calls: it counts steps, records lines, and stops a test that must end. */
public final class Probe {
    /** Steps that a static initialiser may take. They are charged to no test, since any test may come first. */
    private static final long INITIALISER_STEPS = 200_000_000L;

    /** Thrown into a test to end it. Every later step throws again, so catching it does not help. */
    private static final class Stop extends Error {
        private static final long serialVersionUID = 1L;

        Stop() {
            super("stopped by eapr", null, false, false);
        }
    }

    private static final Stop STOP = new Stop();

    static long steps;
    static volatile long stepLimit = Long.MAX_VALUE;
    static volatile long millisLimit;
    static volatile boolean stopped;
    static volatile boolean exited;
    /** This run's, which the project must take for the system class loader. */
    static volatile ClassLoader loader;

    /** The lines since the last {@link #clear}: each once for coverage, or with repeats for a path. */
    static int[] lines = new int[1024];
    static int lineCount;
    static int pathLimit;
    /** How many static initialisers have begun and not ended. */
    static int initialisers;
    /** Whether one has thrown, which spoils its class for good. */
    static boolean initialiserFailed;

    private static boolean[] seen = new boolean[0];
    private static final long[] STEPS_BEFORE_INITIALISER = new long[1024];

    private Probe() {}

    /** Called at each method entry and backward jump. */
    public static void step() {
        if (++steps > stepLimit) {
            stopped = true;
            throw STOP;
        }
    }

    public static void cover(int line) {
        if (!seen[line]) {
            coverOnce(line);
        }
    }

    /** Covers every line of a method that has no room for a probe on each. */
    public static void coverAll(int group) {
        for (int line : Lines.group(group)) {
            cover(line);
        }
    }

    /** A test may go on for long after its path is cut, and takes no lock then. */
    public static void trace(int line) {
        if (lineCount < pathLimit) {
            traceLocked(line);
        }
    }

    /** Stands in for {@code System.exit}, which a test may trap with a security manager. */
    @SuppressWarnings("removal")
    public static void exit(int status) {
        if (System.getSecurityManager() != null) {
            System.getSecurityManager().checkExit(status);
        }
        exited = true;
        stepLimit = Long.MIN_VALUE;
        throw STOP;
    }

    /** Stands in for {@code Runtime.exit} and {@code Runtime.halt}. */
    public static void exit(Runtime runtime, int status) {
        exit(status);
    }

    /** Stands in for {@code @Test(timeout)}, whose wall clock would fail good tests on a busy machine. */
    public static void timeout(long millis) {
        millisLimit = Math.min(millisLimit, millis);
    }

    /** This and the next three stand in for the methods of {@code ClassLoader}. */
    public static ClassLoader getSystemClassLoader() {
        return loader;
    }

    public static URL getSystemResource(String name) {
        return loader.getResource(name);
    }

    public static Enumeration<URL> getSystemResources(String name) throws IOException {
        return loader.getResources(name);
    }

    public static InputStream getSystemResourceAsStream(String name) {
        return loader.getResourceAsStream(name);
    }

    public static synchronized void enterInitialiser() {
        if (initialisers < STEPS_BEFORE_INITIALISER.length) {
            STEPS_BEFORE_INITIALISER[initialisers++] = steps;
            steps = -INITIALISER_STEPS;
        }
    }

    public static synchronized void leaveInitialiser() {
        if (KeptLoader.current != null) {
            KeptLoader.current.hasInitialised(new Throwable().getStackTrace()[1].getClassName());
        }
        if (initialisers > 0) {
            steps = STEPS_BEFORE_INITIALISER[--initialisers];
        }
    }

    static boolean initialising() {
        return steps < 0;
    }

    static synchronized void arm(long maxSteps, long maxMillis) {
        initialiserFailed |= initialisers > 0;
        steps = 0;
        initialisers = 0;
        stopped = false;
        exited = false;
        stepLimit = maxSteps;
        millisLimit = maxMillis;
    }

    static synchronized void makeRoom(int line) {
        if (line >= seen.length) {
            seen = Arrays.copyOf(seen, 2 * line + 4096);
        }
    }

    static synchronized void clear() {
        for (int i = 0; i < lineCount; i++) {
            seen[lines[i]] = false;
        }
        lineCount = 0;
    }

    private static synchronized void traceLocked(int line) {
        if (lineCount < pathLimit) {
            append(line);
        }
    }

    private static synchronized void coverOnce(int line) {
        if (!seen[line]) {
            // In this order, a stack overflow inside the call leaves the line to be recorded later.
            append(line);
            seen[line] = true;
        }
    }

    private static void append(int line) {
        if (lineCount == lines.length) {
            lines = Arrays.copyOf(lines, 2 * lineCount);
        }
        lines[lineCount++] = line;
    }
}
