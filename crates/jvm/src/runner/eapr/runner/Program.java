package eapr.runner;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The compiled project and its libraries. Each run gets a fresh loader of both, so that no static
 * field outlives it. Only the test frameworks, which are slow to load, are shared between runs.
 */
final class Program {
    private static final String[] SHARED = {"eapr.runner.", "junit.", "org.junit.", "org.hamcrest.", "org.opentest4j.", "org.apiguardian."};
    private static final ClassLoader JDK = ClassLoader.getSystemClassLoader().getParent();

    final List<Framework> frameworks = new ArrayList<>();

    private final File classes;
    private final URL[] urls;
    private final ClassLoader shared;
    private final Map<String, byte[]> instrumented = new ConcurrentHashMap<>();

    Program(File classes, File adapters, List<File> classpath) throws IOException {
        this.classes = classes;
        urls = urls(classes, classpath);
        shared = new URLClassLoader(urls(adapters, classpath), JDK) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return name.startsWith("eapr.runner.") ? Class.forName(name) : super.findClass(name);
            }
        };
        Thread.currentThread().setContextClassLoader(shared);
        for (String version : new String[] {"JUnit3", "JUnit4", "JUnit5"}) {
            try {
                frameworks.add((Framework) shared.loadClass("eapr.junit." + version).getConstructor().newInstance());
            } catch (ClassNotFoundException notUsedByThisProject) {
                continue;
            } catch (ReflectiveOperationException e) {
                throw new IOException("cannot start " + version, e);
            }
        }
    }

    private static URL[] urls(File first, List<File> rest) throws IOException {
        URL[] urls = new URL[rest.size() + 1];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = (i == 0 ? first : rest.get(i - 1)).toURI().toURL();
        }
        return urls;
    }

    /** One run's view: the project with some classes replaced. */
    final class Loader extends URLClassLoader {
        /** CPU time spent here, which is not the test's to pay. */
        volatile long loadingNanos;

        private final Map<String, byte[]> replaced;
        private final Function<String, String> lineProbe;
        private final Set<String> packages = new HashSet<>();

        Loader(Map<String, byte[]> replaced, Function<String, String> lineProbe) {
            super(urls, JDK);
            this.replaced = replaced;
            this.lineProbe = lineProbe;
            setDefaultAssertionStatus(true);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            long before = loadingNanos;
            long start = Execution.THREADS.getCurrentThreadCpuTime();
            try {
                return find(name);
            } finally {
                loadingNanos = before + Execution.THREADS.getCurrentThreadCpuTime() - start;
            }
        }

        private Class<?> find(String name) throws ClassNotFoundException {
            byte[] bytes = projectClass(name);
            if (bytes != null) {
                definePackageOf(name);
                return defineClass(name, bytes, 0, bytes.length, new CodeSource(urls[0], (Certificate[]) null));
            }
            for (String prefix : SHARED) {
                if (name.startsWith(prefix)) {
                    return shared.loadClass(name);
                }
            }
            return super.findClass(name);
        }

        private byte[] projectClass(String name) {
            byte[] sliced = Slicing.projectClass(name);
            if (sliced != null) {
                return sliced;
            }
            String probe = lineProbe.apply(name);
            if (replaced.containsKey(name)) {
                return Instrumenter.instrument(name, replaced.get(name), probe);
            }
            String key = probe + " " + name;
            byte[] bytes = instrumented.get(key);
            if (bytes == null) {
                File file = new File(classes, name.replace('.', '/') + ".class");
                if (!file.isFile()) {
                    return null;
                }
                try {
                    bytes = Instrumenter.instrument(name, Files.readAllBytes(file.toPath()), probe);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                instrumented.put(key, bytes);
            }
            return bytes;
        }

        /** Without this, {@code getPackage} is null on Java 8. */
        private void definePackageOf(String name) {
            String parent = name.substring(0, Math.max(0, name.lastIndexOf('.')));
            if (!parent.isEmpty() && packages.add(parent)) {
                try {
                    definePackage(parent, null, null, null, null, null, null, null);
                } catch (IllegalArgumentException alreadyDefined) {
                    // A library has classes in the same package.
                }
            }
        }
    }
}
