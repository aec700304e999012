package eapr.runner.slice;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Gives each method of a class the probes that its side of the project needs. */
public final class Rewriter extends ClassVisitor {
    private final Classes classes;
    private final Map<String, Integer> locals;
    private final Set<String> tooLarge;
    private String className;
    private boolean hasFrames;

    private Rewriter(ClassVisitor next, Classes classes, Map<String, Integer> locals, Set<String> tooLarge) {
        super(Opcodes.ASM9, next);
        this.classes = classes;
        this.locals = locals;
        this.tooLarge = tooLarge;
    }

    /** {@code write} passes the class of {@code reader} through a visitor. A method that would outgrow the JVM's limit is left. */
    public static byte[] rewrite(Classes classes, ClassReader reader, Function<Function<ClassVisitor, ClassVisitor>, byte[]> write) {
        Map<String, Integer> locals = countLocals(reader);
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            try {
                return write.apply(next -> new Rewriter(next, classes, locals, tooLarge));
            } catch (MethodTooLargeException e) {
                tooLarge.add(e.getMethodName() + e.getDescriptor());
            }
        }
    }

    private static Map<String, Integer> countLocals(ClassReader reader) {
        Map<String, Integer> counts = new HashMap<>();
        reader.accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                return new MethodVisitor(Opcodes.ASM9) {
                    @Override
                    public void visitMaxs(int stack, int locals) {
                        counts.put(name + type, locals);
                    }
                };
            }
        }, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        return counts;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
        className = name;
        hasFrames = (version & 0xffff) >= Opcodes.V1_6;
        super.visit(version, access, name, signature, parent, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, type, signature, thrown);
        if (!locals.containsKey(name + type) || tooLarge.contains(name + type)) {
            return next;
        }
        boolean isTest = classes.isTest(className);
        HeapProbes probes = new HeapProbes(next, classes, name, isTest, locals.get(name + type));
        return isTest ? new StepProbes(probes, new Code(className, name.equals("<clinit>")), hasFrames) : probes;
    }
}
