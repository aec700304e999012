package eapr.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Adds calls to {@link Probe}. It adds no member and no branch, so reflection and stack frames are unchanged. */
final class Instrumenter extends MethodVisitor {
    private static final String PROBE = "eapr/runner/Probe";

    /** What a method has room for, within the JVM's 64 KB. */
    private enum Room { ALL, NO_LINES, ENTRY, NONE }

    private final Room room;
    private final List<Integer> lines = new ArrayList<>();
    private final String className;
    private final String lineProbe;
    private final boolean initialiser;
    /** Its original has counted the call. */
    private final boolean isCopy;
    private final Set<Label> passed = new HashSet<>();
    private int pendingLine;
    private long timeout;

    private Instrumenter(MethodVisitor next, String className, String method, String type, String lineProbe, Room room) {
        super(Opcodes.ASM9, next);
        this.room = room;
        this.className = className;
        this.lineProbe = lineProbe;
        this.initialiser = method.equals("<clinit>");
        this.isCopy = Copies.isCopy(method, type);
    }

    /** {@code lineProbe} names the method of {@link Probe} that each line calls, or is null. */
    static byte[] instrument(String className, byte[] bytes, String lineProbe) {
        ClassFile file = new ClassFile(bytes);
        Map<String, Room> rooms = new HashMap<>();
        while (true) {
            try {
                return file.rewrite(next -> new ClassVisitor(Opcodes.ASM9, next) {
                    @Override
                    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                        MethodVisitor method = super.visitMethod(access, name, type, signature, thrown);
                        Room room = rooms.getOrDefault(name + type, Room.ALL);
                        if (room == Room.NONE) {
                            return method;
                        }
                        // Bridges and accessors carry the line of their class, where no statement is.
                        boolean generated = (access & Opcodes.ACC_SYNTHETIC) != 0 && !name.startsWith("lambda$");
                        return new Instrumenter(method, className, name, type, generated ? null : lineProbe, room);
                    }
                });
            } catch (MethodTooLargeException e) {
                rooms.merge(e.getMethodName() + e.getDescriptor(), Room.NO_LINES, (room, unused) -> Room.values()[room.ordinal() + 1]);
            } catch (ClassTooLargeException e) {
                return bytes;
            }
        }
    }

    @Override
    public AnnotationVisitor visitAnnotation(String type, boolean visible) {
        AnnotationVisitor next = super.visitAnnotation(type, visible);
        if (!type.equals("Lorg/junit/Test;")) {
            return next;
        }
        return new AnnotationVisitor(Opcodes.ASM9, next) {
            @Override
            public void visit(String name, Object value) {
                if (name.equals("timeout")) {
                    timeout = (Long) value;
                } else {
                    super.visit(name, value);
                }
            }
        };
    }

    @Override
    public void visitCode() {
        super.visitCode();
        if (timeout > 0) {
            super.visitLdcInsn(timeout);
            call("timeout", "(J)V");
        }
        if (!isCopy) {
            call(initialiser ? "enterInitialiser" : "step", "()V");
        }
        if (room != Room.ALL && "cover".equals(lineProbe)) {
            super.visitLdcInsn(Lines.addGroup(lines));
            call("coverAll", "(I)V");
        }
    }

    @Override
    public void visitLabel(Label label) {
        passed.add(label);
        super.visitLabel(label);
    }

    /** The probe waits for the next instruction, since a stack frame may come between. */
    @Override
    public void visitLineNumber(int line, Label start) {
        pendingLine = line;
        super.visitLineNumber(line, start);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        probeLine();
        if (passed.contains(target) && room != Room.ENTRY) {
            call("step", "()V");
        }
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        probeLine();
        if (owner.equals("java/lang/System") && name.equals("exit")) {
            call("exit", "(I)V");
        } else if (owner.equals("java/lang/Runtime") && (name.equals("exit") || name.equals("halt"))) {
            call("exit", "(Ljava/lang/Runtime;I)V");
        } else if (owner.equals("java/lang/ClassLoader") && name.startsWith("getSystem")) {
            call(name, type);
        } else {
            super.visitMethodInsn(opcode, owner, name, type, onInterface);
        }
    }

    @Override
    public void visitInsn(int opcode) {
        probeLine();
        if (initialiser && opcode == Opcodes.RETURN) {
            call("leaveInitialiser", "()V");
        }
        super.visitInsn(opcode);
    }

    /** Stack frames name a NEW by its label, so nothing may come between the two. */
    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode != Opcodes.NEW) {
            probeLine();
        }
        super.visitTypeInsn(opcode, type);
        probeLine();
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        probeLine();
        super.visitIntInsn(opcode, operand);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        probeLine();
        super.visitVarInsn(opcode, variable);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
        probeLine();
        super.visitFieldInsn(opcode, owner, name, type);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
        probeLine();
        super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
    }

    @Override
    public void visitLdcInsn(Object value) {
        probeLine();
        super.visitLdcInsn(value);
    }

    @Override
    public void visitIincInsn(int variable, int increment) {
        probeLine();
        super.visitIincInsn(variable, increment);
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
        probeLine();
        super.visitTableSwitchInsn(min, max, otherwise, labels);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
        probeLine();
        super.visitLookupSwitchInsn(otherwise, keys, labels);
    }

    @Override
    public void visitMultiANewArrayInsn(String type, int dimensions) {
        probeLine();
        super.visitMultiANewArrayInsn(type, dimensions);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + 2, locals);
    }

    private void probeLine() {
        if (pendingLine > 0 && lineProbe != null && room != Room.ALL) {
            lines.add(Lines.id(className, pendingLine));
        } else if (pendingLine > 0 && lineProbe != null) {
            int id = Lines.id(className, pendingLine);
            if (id <= Short.MAX_VALUE) {
                super.visitIntInsn(Opcodes.SIPUSH, id);
            } else {
                super.visitLdcInsn(id);
            }
            call(lineProbe, "(I)V");
        }
        pendingLine = 0;
    }

    private void call(String method, String type) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, PROBE, method, type, false);
    }
}
