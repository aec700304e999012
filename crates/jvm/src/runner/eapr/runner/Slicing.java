package eapr.runner;

import eapr.runner.slice.Classes;
import eapr.runner.slice.Rewriter;
import eapr.runner.slice.Tracer;
import java.io.File;
import java.util.HashSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Turns this JVM over to slicing, for good: from then on, the project's classes report to {@link Tracer}. */
final class Slicing {
    private static final Map<String, byte[]> REWRITTEN = new ConcurrentHashMap<>();
    private static volatile Classes classes;

    private Slicing() {}

    /** Comes before each run, and names the file for its slices. */
    static void begin(Request request) {
        File folder = new File(request.string());
        File report = new File(request.string());
        if (classes == null) {
            classes = new Classes(folder, new HashSet<>(request.strings()));
        }
        Tracer.reset(classes, report);
    }

    /** A class of the project as a sliced run needs it, or null. */
    static byte[] projectClass(String name) {
        byte[] bytes = classes == null ? null : classes.bytes(name.replace('.', '/'));
        return bytes == null ? null : REWRITTEN.computeIfAbsent(name, unused -> {
            ClassFile file = new ClassFile(Instrumenter.instrument(name, bytes, null));
            return Rewriter.rewrite(classes, file.reader, file::rewrite);
        });
    }
}
