package eapr.runner;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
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

/** Compiles sources in memory against the project's classes, with one warm javac. */
final class Compiler {
    /** The two spellings of one option make javac report flow errors along with type errors. */
    private static final List<String> OPTIONS = Arrays.asList("-g", "-proc:none", "-nowarn", "-Xlint:none",
            "-implicit:none", "-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW", "-XDshouldStopPolicyIfError=FLOW");

    private final List<File> classpath = new ArrayList<>();
    private JavaCompiler javac;
    private StandardJavaFileManager files;

    Compiler(File classes, List<File> libraries) {
        classpath.add(classes);
        classpath.addAll(libraries);
    }

    /** Replies with the errors, or else the classes; see {@link Copies} for classes that hold copies of a method. */
    Reply compile(Request request) throws IOException {
        List<String> options = new ArrayList<>(OPTIONS);
        options.addAll(request.strings());
        List<Source> sources = new ArrayList<>();
        for (int index = 0, count = request.integer(); index < count; index++) {
            sources.add(new Source(index, request.string(), request.string()));
        }
        List<Output> outputs = new ArrayList<>();
        List<Problem> problems = run(options, sources, outputs);

        Reply reply = new Reply(Reply.COMPILED).integer(problems.size());
        for (Problem problem : problems) {
            reply.integer(problem.source).integer(problem.line).string(problem.message);
        }
        if (problems.isEmpty()) {
            for (Output output : outputs) {
                Copies.split(output.bytes.toByteArray()).forEach((copy, bytes) ->
                        reply.flag(true).integer(output.source).integer(copy).string(output.className).bytes(bytes));
            }
        }
        return reply.flag(false);
    }

    private List<Problem> run(List<String> options, List<Source> sources, List<Output> outputs) throws IOException {
        if (javac == null) {
            javac = ToolProvider.getSystemJavaCompiler();
            files = javac.getStandardFileManager(null, Locale.ROOT, null);
            files.setLocation(StandardLocation.CLASS_PATH, classpath);
            files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
        }
        JavaFileManager inMemory = new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location where, String name, JavaFileObject.Kind kind, FileObject from) {
                Output output = new Output(name, Source.indexOf(from));
                outputs.add(output);
                return output;
            }
        };
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        List<Problem> problems = new ArrayList<>();
        String failure = "javac failed";
        try {
            if (javac.getTask(new StringWriter(), inMemory, diagnostics, options, null, sources).call()) {
                return problems;
            }
        } catch (RuntimeException | StackOverflowError crash) {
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
            super(new File("/" + path).toURI(), Kind.SOURCE);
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
            super(URI.create("memory:/output.class"), Kind.CLASS);
            this.className = className;
            this.source = source;
        }

        @Override
        public OutputStream openOutputStream() {
            return bytes;
        }
    }
}
