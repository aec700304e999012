package eapr.runner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One class loader for many runs. Its classes are initialised before any test, and their static state is put back to
 * that before each run. So a cache is empty each time, as it would be in a new loader.
 */
final class KeptLoader {
    /** The one that the next run uses, if any. */
    static volatile KeptLoader current;

    final Program.Loader loader;
    boolean isClosed;

    private final List<String> firstClasses;
    private final Statics statics;
    private final Queue<String> initialised = new ConcurrentLinkedQueue<>();
    private boolean hasStarted;

    KeptLoader(Program program, Map<String, byte[]> replaced, List<String> firstClasses) {
        this.firstClasses = firstClasses;
        loader = program.new Loader(replaced, name -> null);
        statics = new Statics(loader);
    }

    void close() throws IOException {
        isClosed = true;
        loader.close();
    }

    /** On the thread of the tests, under a test's limits, since it runs the project's code. */
    void reset() throws ReflectiveOperationException {
        for (String name : hasStarted ? new ArrayList<String>() : firstClasses) {
            try {
                Class.forName(name, true, loader);
            } catch (LinkageError | ClassNotFoundException perhapsTheBug) {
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
