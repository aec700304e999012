package eapr.runner;

/**
 * Reports the values at one place of a program, in the place of lines: each distinct row once for a test.
 * {@code values.rs} writes the calls.
 */
public final class Values {
    private static final int MOST_ROWS = 64;
    /** A hot loop may give the same few rows for ever. */
    private static final long MOST_STEPS = 1_000_000;

    private static final ThreadLocal<Long> STEPS_BEFORE = new ThreadLocal<>();
    private static long firstStep;

    private Values() {}

    /** Null if no row is wanted, as within a call that a row itself makes. */
    public static StringBuffer begin() {
        if (Probe.lineCount == 0 && STEPS_BEFORE.get() == null) {
            firstStep = Probe.steps;
        }
        if (Probe.lineCount >= MOST_ROWS || Probe.steps - firstStep > MOST_STEPS || STEPS_BEFORE.get() != null) {
            return null;
        }
        STEPS_BEFORE.set(Probe.steps);
        return new StringBuffer();
    }

    /** The test is not charged for the row. */
    public static void end(StringBuffer row) {
        Probe.steps = STEPS_BEFORE.get();
        STEPS_BEFORE.remove();
        Probe.cover(Lines.id(row.toString(), 0));
    }
}
