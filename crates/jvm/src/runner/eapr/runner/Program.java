package eapr.runner;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The compiled project and its libraries. Each run gets a fresh loader of both, so that no static
 * field outlives it. Only the test frameworks, which are slow to load, are shared between runs.
 */
final class Program {
    private static final String[] SHARED = {
        "eapr.runner.", "junit.", "org.junit.", "org.testng.", "org.hamcrest.", "org.opentest4j.", "org.apiguardian."
    };
    private static final ClassLoader JDK = ClassLoader.getSystemClassLoader().getParent();

    final List<Framework> frameworks = new ArrayList<>();
    final TestChoice choice;

    /** The folders of the project's own classes. */
    private final List<File> outputs;
    private final URL[] urls;
    private final boolean assertions;
    private final ClassLoader shared;
    private final Map<String, byte[]> instrumented = new ConcurrentHashMap<>();
    /** By the very array that replaces a class, which several loaders may be given. */
    private final Map<byte[], byte[]> instrumentedCopies = Collections.synchronizedMap(new WeakHashMap<>());
    private final Map<String, Optional<File>> folders = new ConcurrentHashMap<>();
    private final Map<File, CodeSource> sources = new ConcurrentHashMap<>();

    Program(Request request) throws IOException {
        List<File> libraries = request.files();
        List<File> classpath = request.files();
        outputs = request.files();
        assertions = request.flag();
        choice = new TestChoice(request);
        urls = urls(classpath);
        System.setProperty("java.class.path", classpath.stream().map(File::getPath).collect(Collectors.joining(File.pathSeparator)));
        classpath.stream().filter(entry -> !outputs.contains(entry)).forEach(libraries::add);
        shared = new URLClassLoader(urls(libraries), JDK) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return name.startsWith("eapr.runner.") ? Class.forName(name) : super.findClass(name);
            }
        };
        Thread.currentThread().setContextClassLoader(shared);
        for (String version : request.strings()) {
            try {
                frameworks.add((Framework) shared.loadClass("eapr.frameworks." + version).getConstructor().newInstance());
            } catch (ReflectiveOperationException e) {
                throw new IOException("cannot start " + version, e);
            }
        }
    }

    private static URL[] urls(List<File> entries) throws IOException {
        URL[] urls = new URL[entries.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = entries.get(i).toURI().toURL();
        }
        return urls;
    }

    private static CodeSource source(File folder) {
        try {
            return new CodeSource(folder.toURI().toURL(), (Certificate[]) null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static File classFile(File folder, String name) {
        return new File(folder, name.replace('.', '/') + ".class");
    }

    /** Empty for a class that is not the project's. */
    private Optional<File> folderOf(String name) {
        return folders.computeIfAbsent(name, unused -> outputs.stream().filter(folder -> classFile(folder, name).isFile()).findFirst());
    }

    byte[] classBytes(String name) throws IOException {
        return Files.readAllBytes(classFile(folderOf(name).orElse(null), name).toPath());
    }

    /** One run's view: the project with some classes replaced. */
    final class Loader extends URLClassLoader {
        /** CPU time spent here, which is not the test's to pay. */
        volatile long loadingNanos;

        /** The project's classes whose static fields all start at zero. Only a loader that is kept lists them. */
        final Queue<Class<?>> withoutInitialiser = new ConcurrentLinkedQueue<>();

        private final Map<String, byte[]> replaced;
        private final Function<String, String> lineProbe;
        private final Set<String> packages = new HashSet<>();

        Loader(Map<String, byte[]> replaced, Function<String, String> lineProbe) {
            super(urls, JDK);
            this.replaced = replaced;
            this.lineProbe = lineProbe;
            setDefaultAssertionStatus(assertions);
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
            Optional<File> folder = folderOf(name);
            if (folder.isPresent() || replaced.containsKey(name)) {
                byte[] bytes = projectClass(name);
                definePackageOf(name);
                CodeSource source = sources.computeIfAbsent(folder.orElse(outputs.get(0)), Program::source);
                Class<?> type = defineClass(name, bytes, 0, bytes.length, source);
                if (KeptLoader.current != null && !new String(bytes, StandardCharsets.ISO_8859_1).contains("<clinit>")) {
                    withoutInitialiser.add(type);
                }
                return type;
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
                return probe != null ? Instrumenter.instrument(name, replaced.get(name), probe)
                        : instrumentedCopies.computeIfAbsent(replaced.get(name), bytes -> Instrumenter.instrument(name, bytes, null));
            }
            String key = probe + " " + name;
            byte[] bytes = instrumented.get(key);
            if (bytes == null) {
                try {
                    bytes = Instrumenter.instrument(name, classBytes(name), probe);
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
