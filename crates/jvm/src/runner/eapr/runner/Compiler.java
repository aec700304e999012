package eapr.runner;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.MethodTooLargeException;

/** Compiles sources in memory, with one warm javac. */
final class Compiler {
    /** The two spellings of one option make javac report flow errors along with type errors. */
    private static final List<String> OPTIONS = Arrays.asList("-g", "-nowarn", "-Xlint:none", "-implicit:none",
            "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW", "-XDshouldStopPolicyIfError=FLOW");

    /** Loading a processor such as Lombok takes longer than most compilations. */
    private final Map<List<File>, ClassLoader> processorLoaders = new HashMap<>();
    private JavaCompiler javac;
    private StandardJavaFileManager files;
    private List<File> classpath;

    /**
     * Replies with the errors, or else the classes and the resources that processors wrote.
     * See {@link Copies} for classes that hold copies of a method.
     */
    Reply compile(Request request) throws IOException {
        List<String> options = new ArrayList<>(OPTIONS);
        options.addAll(request.strings());
        List<File> libraries = request.files();
        List<File> processors = request.files();
        Map<String, byte[]> earlier = request.contents();
        List<Source> sources = new ArrayList<>();
        for (int index = 0, count = request.integer(); index < count; index++) {
            sources.add(new Source(index, request.string(), request.string()));
        }
        Path folder = earlier.isEmpty() && processors.isEmpty() ? null : Files.createTempDirectory("javac");
        if (!earlier.isEmpty()) {
            libraries.add(0, folder.resolve("earlier").toFile());
            for (Map.Entry<String, byte[]> one : earlier.entrySet()) {
                Folders.write(folder.resolve("earlier").resolve(one.getKey().replace('.', '/') + ".class"), one.getValue());
            }
        }
        prepare(libraries, processors, folder);
        if (processors.isEmpty()) {
            options.add("-proc:none");
        }
        List<Output> outputs = new ArrayList<>();
        List<Problem> problems = run(options, processors, sources, outputs);
        List<byte[]> classes = new ArrayList<>();
        try {
            outputs.forEach(output -> classes.add(problems.isEmpty() ? Copies.join(output.bytes.toByteArray()) : null));
        } catch (MethodTooLargeException | ClassTooLargeException e) {
            problems.add(new Problem(-1, 0, "too many copies"));
        }

        Reply reply = new Reply(Reply.COMPILED).integer(problems.size());
        for (Problem problem : problems) {
            reply.integer(problem.source).integer(problem.line).string(problem.message);
        }
        for (int index = 0; problems.isEmpty() && index < outputs.size(); index++) {
            reply.flag(true).integer(outputs.get(index).source).string(outputs.get(index).className).bytes(classes.get(index));
        }
        Map<String, byte[]> resources = processors.isEmpty() ? Collections.emptyMap() : Folders.read(folder.resolve("classes"));
        reply.flag(false).integer(resources.size());
        resources.forEach((name, bytes) -> reply.string(name).bytes(bytes));
        if (folder != null) {
            Folders.delete(folder);
        }
        return reply;
    }

    private void prepare(List<File> libraries, List<File> processors, Path folder) throws IOException {
        if (javac == null) {
            javac = ToolProvider.getSystemJavaCompiler();
            files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
            files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
        }
        if (!libraries.equals(classpath)) {
            classpath = libraries;
            files.setLocation(StandardLocation.CLASS_PATH, classpath);
        }
        if (!processors.isEmpty()) {
            files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, processors);
            files.setLocation(StandardLocation.CLASS_OUTPUT, made(folder.resolve("classes")));
            files.setLocation(StandardLocation.SOURCE_OUTPUT, made(folder.resolve("sources")));
        }
    }

    private static List<File> made(Path folder) throws IOException {
        return Collections.singletonList(Files.createDirectories(folder).toFile());
    }

    private List<Problem> run(List<String> options, List<File> processors, List<Source> sources, List<Output> outputs) {
        JavaFileManager inMemory = new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location where, String name, JavaFileObject.Kind kind, FileObject from)
                    throws IOException {
                if (kind != JavaFileObject.Kind.CLASS) {
                    return super.getJavaFileForOutput(where, name, kind, null);
                }
                Output output = new Output(name, Source.indexOf(from));
                outputs.add(output);
                return output;
            }

            @Override
            public boolean isSameFile(FileObject one, FileObject other) {
                return one.toUri().equals(other.toUri());
            }

            /** javac closes the loader that it is given, so it gets a child of the one that is kept. */
            @Override
            public ClassLoader getClassLoader(Location where) {
                boolean isKept = where == StandardLocation.ANNOTATION_PROCESSOR_PATH && !processors.isEmpty();
                return isKept ? new ClassLoader(processorLoaders.computeIfAbsent(processors, unused -> files.getClassLoader(where))) {}
                        : super.getClassLoader(where);
            }
        };
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        List<Problem> problems = new ArrayList<>();
        String failure = "javac failed";
        try {
            if (javac.getTask(new StringWriter(), inMemory, diagnostics, options, null, sources).call()) {
                return problems;
            }
        } catch (RuntimeException | StackOverflowError | LinkageError crash) {
            failure += ": " + crash;
        }
        for (Diagnostic<? extends JavaFileObject> found : diagnostics.getDiagnostics()) {
            if (found.getKind() == Diagnostic.Kind.ERROR) {
                int line = (int) Math.max(0, found.getLineNumber());
                problems.add(new Problem(Source.indexOf(found.getSource()), line, found.getMessage(Locale.ROOT)));
            }
        }
        if (problems.isEmpty()) {
            problems.add(new Problem(-1, 0, failure));
        }
        return problems;
    }

    private static final class Problem {
        final int source;
        final int line;
        final String message;

        Problem(int source, int line, String message) {
            this.source = source;
            this.line = line;
            this.message = message;
        }
    }

    private static final class Source extends SimpleJavaFileObject {
        private final int index;
        private final String text;

        Source(int index, String path, String text) {
            super(new File(path).toURI(), Kind.SOURCE);
            this.index = index;
            this.text = text;
        }

        static int indexOf(FileObject file) {
            return file instanceof Source ? ((Source) file).index : -1;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }
    }

    private static final class Output extends SimpleJavaFileObject {
        final String className;
        final int source;
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Output(String className, int source) {
            super(new File("/" + className + ".class").toURI(), Kind.CLASS);
            this.className = className;
            this.source = source;
        }

        @Override
        public OutputStream openOutputStream() {
            return bytes;
        }
    }
}
