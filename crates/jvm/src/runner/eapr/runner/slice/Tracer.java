package eapr.runner.slice;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Vector;
import java.util.regex.Pattern;

/**
 * What a sliced program calls. The test source is followed an instruction at a time. The main source only reports
 * its reads and writes, which count as those of the test's call that is running.
 */
public final class Tracer {
    private static final Pattern IMMUTABLE = Pattern.compile("java\\.(lang\\.(String|Boolean|Byte|Character|Short|Integer|Long"
            + "|Float|Double|Class|Object|reflect\\..*)|math\\..*|time\\.(?!.*Builder).*|io\\.File|net\\.UR[IL]|util\\.(Locale|UUID"
            + "|Currency|Optional.*|regex\\.Pattern|ImmutableCollections.*|Collections\\$(Empty|Singleton).*))"
            + "|sun\\.nio\\.(cs\\..*|fs\\..*Path)|\\[.*");
    private static final ClassValue<Boolean> CAN_CHANGE = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !(type.isSynthetic() || Enum.class.isAssignableFrom(type) || IMMUTABLE.matcher(type.getName()).matches());
        }
    };

    private static final List<Instruction> INSTRUCTIONS = new Vector<>();
    private static final List<Instruction> SITES = new ArrayList<>();
    private static final ThreadLocal<Deque<Frame>> FRAMES = ThreadLocal.withInitial(ArrayDeque::new);

    private static volatile Classes classes;
    private static volatile Heap heap;
    private static File report;

    private Tracer() {}

    public static synchronized void reset(Classes project, File newReport) {
        classes = project;
        heap = new Heap();
        report = newReport;
    }

    /** Gives the number by which rewritten code names the instruction. */
    static synchronized int register(Instruction instruction) {
        INSTRUCTIONS.add(instruction);
        return INSTRUCTIONS.size() - 1;
    }

    public static void enter(int first) {
        Code code = INSTRUCTIONS.get(first).code;
        FRAMES.get().push(new Frame(code, code.isInitialiser ? null : running()));
    }

    public static void step(int number) {
        Instruction instruction = INSTRUCTIONS.get(number);
        if (instruction.callee != null && instruction.site < 0) {
            numberSite(instruction);
        }
        unwindTo(instruction.code).step(instruction);
        if (instruction.isReturn()) {
            FRAMES.get().pop();
        }
    }

    /** An exception leaves a method of the test source. If the test framework gets it, this is a slice. */
    public static void escape(Throwable thrown, int first) {
        Frame frame = unwindTo(INSTRUCTIONS.get(first).code);
        FRAMES.get().pop();
        if (running() != null) {
            running().add(frame.running);
        } else if (frame.running != null) {
            report(frame.running, thrown);
        }
    }

    public static void enterInitialiser() {
        FRAMES.get().push(new Frame(null, null));
    }

    public static void leaveInitialiser() {
        unwindTo(null);
        FRAMES.get().pop();
    }

    /** A null object stands for a static field. */
    public static void readField(Object object, String field) {
        Origin reader = running();
        if (reader != null) {
            heap.readField(object == null ? Heap.STATICS : object, field, reader);
        }
    }

    public static void writeField(Object object, String field) {
        heap.writeField(object == null ? Heap.STATICS : object, field, running());
    }

    public static void readElement(Object array, int index) {
        Origin reader = running();
        if (reader != null) {
            heap.readElement(array, index, reader);
        }
    }

    public static void writeElement(Object array, int index) {
        if (array != null) {
            heap.writeElement(array, index, running());
        }
    }

    /** Whether a call goes to code that is not the project's. If so, it reads its receiver and may write it. */
    public static boolean call(Object receiver, String method, boolean isVirtual) {
        Origin caller = running();
        if (caller == null || receiver == null) {
            return false;
        }
        if (isVirtual && receiver.getClass().getClassLoader() != null
                && classes.declarer(receiver.getClass().getName().replace('.', '/'), method) != null) {
            return false;
        }
        heap.readWhole(receiver, caller);
        if (method.startsWith("clone()")) {
            heap.readFields(receiver, caller);
        } else if (CAN_CHANGE.get(receiver.getClass()) && !method.startsWith("getClass()")) {
            heap.writeWhole(receiver, caller);
        }
        return true;
    }

    public static void readArgument(boolean isUntraced, Object argument) {
        Origin reader = isUntraced ? running() : null;
        if (reader != null) {
            heap.readWhole(argument, reader);
        }
    }

    public static void writeArgument(Object argument) {
        Origin writer = running();
        if (writer != null && argument != null) {
            heap.writeWhole(argument, writer);
        }
    }

    private static Origin running() {
        Frame top = FRAMES.get().peek();
        return top == null ? null : top.running;
    }

    /** No handler may cover a constructor's start, so an exception there leaves its frame behind. */
    private static Frame unwindTo(Code code) {
        Deque<Frame> frames = FRAMES.get();
        while (!frames.isEmpty() && frames.peek().code != code) {
            frames.pop();
        }
        if (frames.isEmpty()) {
            frames.push(new Frame(code, null));
        }
        return frames.peek();
    }

    private static synchronized void numberSite(Instruction call) {
        if (call.site < 0) {
            call.site = SITES.size();
            SITES.add(call);
        }
    }

    /** Writes to a file, which outlives a JVM that the crash spoils. {@code slice.rs} reads it. */
    private static synchronized void report(Origin slice, Throwable thrown) {
        try (PrintWriter out = new PrintWriter(new OutputStreamWriter(new FileOutputStream(report, true), StandardCharsets.UTF_8))) {
            out.print("\0" + thrown.getClass().getName() + "\n");
            slice.sites.stream().mapToObj(SITES::get).forEach(call ->
                    out.print(call.code.className.replace('/', '.') + "\t" + call.line + "\t" + call.callee + "\n"));
            out.print("\n");
            thrown.printStackTrace(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
