package eapr.runner;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** A long-lived JVM that either compiles or tests. It answers one request at a time, and dies with the process that drives it. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
        Thread reader = new Thread(() -> readUntilClosed(requests), "eapr-requests");
        reader.setDaemon(true);
        reader.start();
        try {
            serve(requests);
        } catch (IOException | RuntimeException | Error e) {
            StringWriter trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            new Reply(Reply.BROKEN).string(trace.toString()).send();
            halt();
        }
    }

    private static void serve(BlockingQueue<Request> requests) throws IOException, InterruptedException {
        Compiler compiler = new Compiler();
        Program program = null;
        JdkState state = null;
        while (true) {
            Request request = requests.take();
            switch (request.kind) {
                case Request.SET_UP:
                    program = new Program(request);
                    state = new JdkState();
                    break;
                case Request.COMPILE:
                    compiler.compile(request).send();
                    break;
                case Request.RUN:
                    state.restore();
                    new Execution(program, request).supervise(state);
                    break;
                case Request.KEEP:
                    Switches.prepare(program, request);
                    break;
                case Request.CHOOSE:
                    Candidates.prepare(program, request);
                    break;
                case Request.SLICE:
                    Slicing.begin(request);
                    break;
                default:
                    throw new IOException("unknown request " + request.kind);
            }
        }
    }

    private static void readUntilClosed(BlockingQueue<Request> requests) {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)))) {
            while (true) {
                byte[] body = new byte[in.readInt()];
                in.readFully(body);
                requests.add(new Request(body));
            }
        } catch (IOException | OutOfMemoryError closed) {
            halt();
        }
    }

    /** Ends this JVM without running the tests' shutdown hooks, and any process that a test started. */
    static void halt() {
        try {
            Class<?> handle = Class.forName("java.lang.ProcessHandle");
            Method destroy = handle.getMethod("destroyForcibly");
            Object self = handle.getMethod("current").invoke(null);
            for (Object child : ((Stream<?>) handle.getMethod("descendants").invoke(self)).toArray()) {
                destroy.invoke(child);
            }
        } catch (ReflectiveOperationException beforeJava9) {
            // The driver ends the whole process group as well.
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }
}
