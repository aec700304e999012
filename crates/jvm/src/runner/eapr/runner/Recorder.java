package eapr.runner;

import java.util.Arrays;
import java.util.Set;

/**
 * Turns a framework's events into replies. What a class's set-up runs is counted with each of its
 * tests, because each needs it when run alone.
 */
final class Recorder implements Framework.Listener {
    private static final int PASSED = 0;
    private static final int FAILED = 1;
    private static final int TIMED_OUT = 2;
    private static final int EXITED = 3;
    private static final int SKIPPED = 4;
    private static final int MAX_FRAMES = 64;
    private static final int MAX_MESSAGE = 2000;

    /** Changes whenever the limits start afresh. */
    int phase;
    /** The longest that any phase of this test has taken, as the watching thread saw it. */
    long millis;
    boolean anyFailed;
    boolean ranOutOfMemory;

    private final Set<String> done;
    private final boolean coverage;
    /** Of all the tests together. */
    private long stepsLeft;
    private int index;
    private Execution.Selection selection;
    private boolean reportedAny;
    private boolean startedAny;
    private int[] setUpLines;
    private long setUpSteps;
    /** The running test, or null between tests. */
    private String test;
    private int verdict;
    private Throwable cause;

    Recorder(Set<String> done, boolean coverage, long allSteps) {
        stepsLeft = allSteps;
        Probe.steps = 0;
        this.done = done;
        this.coverage = coverage;
    }

    synchronized void begin(int newIndex, Execution.Selection newSelection) {
        index = newIndex;
        selection = newSelection;
        reportedAny = false;
        startedAny = false;
        setUpLines = new int[0];
        setUpSteps = 0;
        millis = 0;
        announce("");
        rearm();
        Probe.clear();
    }

    @Override
    public boolean wants(String name) {
        return selection.test.isEmpty() ? !done.contains(name) : selection.test.equals(name);
    }

    @Override
    public String onlyTest() {
        return selection.test;
    }

    @Override
    public boolean wantsSomeOf(String name) {
        return wants(name) || selection.test.startsWith(name + "[");
    }

    @Override
    public synchronized void started(String name) {
        if (!startedAny && coverage) {
            setUpLines = Arrays.copyOf(Probe.lines, Probe.lineCount);
        }
        if (!startedAny) {
            setUpSteps = Math.max(0, Probe.steps);
        }
        startedAny = true;
        test = name;
        announce(name);
        rearm();
        if (coverage) {
            for (int line : setUpLines) {
                Probe.cover(line);
            }
        }
    }

    @Override
    public synchronized void failed(Throwable thrown) {
        ranOutOfMemory |= thrown instanceof OutOfMemoryError;
        if (verdict != FAILED) {
            verdict = FAILED;
            cause = thrown;
        }
        if (test == null) {
            // A test that was asked for by name and never started fails with its class.
            report(reportedAny ? "" : selection.test);
        }
    }

    @Override
    public synchronized void skipped() {
        if (verdict == PASSED) {
            verdict = SKIPPED;
        }
    }

    @Override
    public synchronized void finished() {
        String name = test;
        test = null;
        if (name != null && wants(name)) {
            report(name);
        } else {
            rearm();
        }
        announce("");
    }

    synchronized void end() {
        if (test != null) {
            finished();
        }
        if (!reportedAny && !selection.test.isEmpty()) {
            skipped();
            report(selection.test);
        }
    }

    /** Reports the running test as over its time, before the JVM ends. */
    synchronized void abandon() {
        Probe.stopped = true;
        cause = null;
        report(test == null ? selection.test : test);
    }

    private void announce(String name) {
        new Reply(Reply.STARTED).integer(index).string(name).send();
    }

    private void rearm() {
        phase++;
        verdict = PASSED;
        cause = null;
        Thread.interrupted();
        stepsLeft -= Math.max(0, Probe.steps);
        Probe.arm(Math.min(selection.steps, stepsLeft), selection.millis);
    }

    private void report(String name) {
        int outcome = Probe.exited ? EXITED : Probe.stopped ? TIMED_OUT : verdict;
        anyFailed |= outcome != PASSED && outcome != SKIPPED;
        reportedAny = true;
        Reply reply = new Reply(Reply.FINISHED).integer(index).string(name).integer(outcome);
        reply.number(Math.max(Probe.steps, setUpSteps)).number(millis);
        Throwable thrown = outcome == FAILED ? cause : null;
        int[] lines;
        synchronized (Probe.class) {
            lines = Arrays.copyOf(Probe.lines, Probe.lineCount);
        }
        rearm();
        describe(thrown, reply);
        Lines.describeNew(reply);
        reply.integers(lines).send();
        Probe.clear();
        millis = 0;
    }

    private static String message(Throwable thrown) {
        try {
            String message = thrown.getMessage() == null ? "" : thrown.getMessage();
            return message.substring(0, Math.min(message.length(), MAX_MESSAGE));
        } catch (RuntimeException | Error fromTheProjectsOwnException) {
            return "";
        }
    }

    private static void describe(Throwable thrown, Reply reply) {
        reply.flag(thrown != null);
        if (thrown == null) {
            return;
        }
        Throwable root = thrown;
        for (int depth = 0; depth < MAX_FRAMES && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        reply.string(thrown.getClass().getName()).string(message(thrown));
        reply.string(root == thrown ? "" : root.getClass().getName() + ": " + message(root));
        StackTraceElement[] frames = thrown.getStackTrace();
        int count = Math.min(frames.length, MAX_FRAMES);
        reply.integer(count);
        for (int i = 0; i < count; i++) {
            reply.string(frames[i].getClassName()).string(frames[i].getMethodName()).integer(Math.max(0, frames[i].getLineNumber()));
        }
    }
}
