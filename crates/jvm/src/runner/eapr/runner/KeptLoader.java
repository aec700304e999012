package eapr.runner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One class loader for many runs. Its classes are initialised before any test, and their static state is put back to
 * that before each run. So a cache is empty each time, as it would be in a new loader.
 */
final class KeptLoader {
    /** The one that the next run uses, if any. */
    static volatile KeptLoader current;

    final Program.Loader loader;

    private final int generation;
    private final List<String> firstClasses;
    private final Statics statics;
    private final Queue<String> initialised = new ConcurrentLinkedQueue<>();
    private boolean hasStarted;

    private KeptLoader(int generation, Program program, Request request) throws IOException {
        this.generation = generation;
        firstClasses = request.strings();
        List<String> switches = new ArrayList<>();
        Map<String, byte[]> replaced = new HashMap<>();
        for (int classes = request.integer(); classes > 0; classes--) {
            String name = request.string();
            Set<Integer> lines = new HashSet<>();
            for (int left = request.integer(); left > 0; left--) {
                lines.add(request.integer());
            }
            replaced.put(name, SwitchWriter.write(name, program.classBytes(name), lines, switches));
        }
        Switches.number(switches);
        loader = program.new Loader(replaced, name -> null);
        statics = new Statics(loader);
    }

    /** Comes before each run. The classes are loaded again only if the driver names another generation. */
    static void prepare(Program program, Request request) throws IOException {
        int generation = request.integer();
        Switches.set(request.integer(), request.flag());
        if (current == null || current.generation != generation) {
            current = new KeptLoader(generation, program, request);
        }
    }

    /** On the thread of the tests, under a test's limits, since it runs the project's code. */
    void reset() throws ReflectiveOperationException {
        for (String name : hasStarted ? new ArrayList<String>() : firstClasses) {
            try {
                Class.forName(name, true, loader);
            } catch (LinkageError perhapsTheBug) {
                // A test that needs the class fails as well.
            }
        }
        hasStarted = true;
        saveInitialised();
        for (Class<?> type = loader.withoutInitialiser.poll(); type != null; type = loader.withoutInitialiser.poll()) {
            statics.saveAsNew(type);
        }
        statics.restore();
    }

    /** The first classes are saved together, since one may register itself with another. A later one is saved at once. */
    void hasInitialised(String name) {
        initialised.add(name);
        if (hasStarted && Probe.initialisers == 1) {
            try {
                saveInitialised();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private void saveInitialised() throws ReflectiveOperationException {
        for (String name = initialised.poll(); name != null; name = initialised.poll()) {
            statics.save(Class.forName(name, false, loader));
        }
    }
}
