package eapr.runner;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One request to run tests: they run on their own thread while the main thread watches their time. */
final class Execution {
    /** Turns a time limit into steps, so that a tight endless loop ends alike on any machine. */
    static final long STEPS_A_MILLISECOND = 100_000;
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private static final ThreadGroup TEST_THREADS = new ThreadGroup("tests");
    private static final String[] LINE_PROBES = {null, "cover", "trace"};
    private static final long STEPS_COUNTED_A_MILLISECOND = 500_000;
    private static final long TICK_MILLIS = 10;
    private static final long GRACE_MILLIS = 1000;
    private static final long STALL_MILLIS = 2000;
    private static final long INITIALISER_MILLIS = 10_000;
    private static final int MAX_IDLE_THREADS = 64;

    /** A class, or one test of it, and what each test may spend. */
    static final class Selection {
        final String holder;
        final String test;
        final long steps;
        final long millis;

        Selection(Request request) {
            holder = request.string();
            test = request.string();
            millis = request.number();
            steps = Math.min(request.number(), millis * STEPS_A_MILLISECOND);
        }
    }

    private final Program program;
    private final KeptLoader kept = KeptLoader.current;
    private final Program.Loader loader;
    private final List<Selection> selections = new ArrayList<>();
    private final boolean stopAtFailure;
    private final Recorder recorder;

    Execution(Program program, Request request) throws IOException {
        this.program = program;
        Map<String, byte[]> replaced = request.contents();
        replaced.putAll(Candidates.classesAfresh());
        for (Map.Entry<String, byte[]> resource : request.contents().entrySet()) {
            Folders.write(Paths.get(resource.getKey()), resource.getValue());
        }
        String probe = LINE_PROBES[request.integer()];
        Set<String> recorded = new HashSet<>(request.strings());
        Probe.pathLimit = request.integer();
        loader = kept != null ? kept.loader : program.new Loader(replaced, name -> recorded.contains(name) ? probe : null);
        Probe.loader = loader;
        stopAtFailure = request.flag();
        recorder = new Recorder(new HashSet<>(request.strings()), "cover".equals(probe), request.number());
        for (int left = request.integer(); left > 0; left--) {
            selections.add(new Selection(request));
        }
    }

    /**
     * A test's time is its thread's CPU time plus the time that it spends waiting, so a busy
     * machine does not count against it. If it will not stop, the JVM ends and the driver starts another.
     */
    void supervise(JdkState state) throws InterruptedException, IOException {
        Thread worker = new Thread(TEST_THREADS, this::runSelections, "main");
        worker.setContextClassLoader(loader);
        worker.start();
        int watched = -1;
        long start = 0;
        long waited = 0;
        long lastNanos = 0;
        long stalled = 0;
        for (worker.join(TICK_MILLIS); worker.isAlive(); worker.join(TICK_MILLIS)) {
            long nanos = THREADS.getThreadCpuTime(worker.getId());
            long cpu = (nanos - loader.loadingNanos) / 1_000_000;
            stalled = nanos == lastNanos ? stalled + TICK_MILLIS : 0;
            lastNanos = nanos;
            synchronized (recorder) {
                if (watched != recorder.phase) {
                    watched = recorder.phase;
                    start = cpu;
                    waited = 0;
                } else if (isWaiting(worker, stalled)) {
                    waited += TICK_MILLIS;
                }
                // Counting steps is eapr's own cost, and can double that of a tight loop.
                long counting = Math.min((cpu - start) / 2, Math.max(0, Probe.steps) / STEPS_COUNTED_A_MILLISECOND);
                long spent = cpu - start - counting + waited;
                recorder.millis = Math.max(recorder.millis, spent);
                long over = spent - Probe.millisLimit - (Probe.initialising() ? INITIALISER_MILLIS : 0);
                if (over > GRACE_MILLIS) {
                    recorder.abandon();
                    Main.halt();
                } else if (over > 0) {
                    Probe.stopped = true;
                    Probe.stepLimit = Long.MIN_VALUE;
                    worker.interrupt();
                }
            }
        }
        boolean spoilt = !state.restore() || recorder.ranOutOfMemory || !stopStrayThreads();
        if (kept == null) {
            loader.close();
        } else if (Probe.initialiserFailed && (Switches.isAnyOn() || Candidates.isAnyOn())) {
            kept.close();
        }
        KeptLoader.current = null;
        Candidates.switchOff();
        Probe.initialiserFailed = false;
        new Reply(Reply.DONE).flag(spoilt).send();
    }

    /**
     * A thread that is stuck in a read or at a lock looks just like one that a busy machine has set
     * aside there, so it counts as waiting only once it has long made no progress.
     */
    private static boolean isWaiting(Thread worker, long stalledMillis) {
        Thread.State state = worker.getState();
        if (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING) {
            return true;
        }
        ThreadInfo info = stalledMillis > STALL_MILLIS ? THREADS.getThreadInfo(worker.getId()) : null;
        return info != null && (state == Thread.State.BLOCKED || info.isInNative());
    }

    /** Returns whether the threads that the tests left behind are few and idle. */
    private static boolean stopStrayThreads() throws InterruptedException {
        Probe.stepLimit = Long.MIN_VALUE;
        Thread[] threads = new Thread[MAX_IDLE_THREADS];
        int count = TEST_THREADS.enumerate(threads);
        TEST_THREADS.interrupt();
        for (int i = 0; i < count; i++) {
            // A pool's thread wakes at the interrupt, and soon waits again.
            for (int waited = 0; threads[i].getState() == Thread.State.RUNNABLE; waited++) {
                if (waited == 10 * TICK_MILLIS) {
                    return false;
                }
                threads[i].join(1);
            }
        }
        return count < MAX_IDLE_THREADS;
    }

    private void runSelections() {
        for (int index = 0; index < selections.size() && !(stopAtFailure && recorder.anyFailed); index++) {
            Selection selection = selections.get(index);
            recorder.begin(index, selection);
            try {
                if (kept != null && index == 0) {
                    kept.reset();
                    recorder.begin(index, selection);
                }
                run(Class.forName(selection.holder, false, loader));
            } catch (ReflectiveOperationException | RuntimeException | Error e) {
                recorder.failed(e);
            }
            recorder.end();
        }
    }

    private void run(Class<?> holder) throws ReflectiveOperationException {
        if (program.choice.runsOnItsOwn(holder) || !holder.isMemberClass() && TestChoice.isConcrete(holder)) {
            // One class may hold tests of several frameworks.
            for (Framework framework : program.frameworks) {
                framework.run(holder, program.choice, recorder);
            }
        }
    }
}
