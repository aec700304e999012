package eapr.runner.slice;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Reports each read and write of the heap, and each call that may leave the project. */
final class HeapProbes extends MethodVisitor {
    private static final Type OBJECT = Type.getType(Object.class);
    /** By the distance of an array store's opcode from {@code IASTORE}. */
    private static final Type[] ELEMENTS = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, OBJECT,
        Type.INT_TYPE, Type.INT_TYPE, Type.INT_TYPE};

    private final Classes classes;
    private final boolean isMainInitialiser;
    /** Locals from here on hold operands for a moment. */
    private final int firstFree;
    private int mostSpilt;
    /** False in a constructor until it has called another, since until then {@code this} cannot be passed. */
    private boolean isConstructed;
    private int unconstructed;

    HeapProbes(MethodVisitor next, Classes classes, String method, boolean isTest, int firstFree) {
        super(ASM9, next);
        this.classes = classes;
        this.firstFree = firstFree;
        isMainInitialiser = !isTest && method.equals("<clinit>");
        isConstructed = !method.equals("<init>");
    }

    boolean isConstructed() {
        return isConstructed;
    }

    /** Whether the next constructor call is that of a {@code new}. */
    boolean isCreating() {
        return unconstructed > 0;
    }

    void probe(String method, String type) {
        super.visitMethodInsn(INVOKESTATIC, "eapr/runner/slice/Tracer", method, type, false);
    }

    @Override
    public void visitCode() {
        super.visitCode();
        if (isMainInitialiser) {
            probe("enterInitialiser", "()V");
        }
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= IALOAD && opcode <= SALOAD) {
            super.visitInsn(DUP2);
            probe("readElement", "(Ljava/lang/Object;I)V");
        } else if (opcode >= IASTORE && opcode <= SASTORE) {
            spill(ELEMENTS[opcode - IASTORE]);
            super.visitInsn(DUP2);
            probe("writeElement", "(Ljava/lang/Object;I)V");
            restore(ELEMENTS[opcode - IASTORE]);
        } else if (opcode == RETURN && isMainInitialiser) {
            probe("leaveInitialiser", "()V");
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        unconstructed += opcode == NEW ? 1 : 0;
        super.visitTypeInsn(opcode, type);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
        String field = classes.declarer(owner, name) + "." + name;
        if (opcode == PUTFIELD && isConstructed) {
            spill(Type.getType(type));
            probeField(DUP, field, "writeField");
            restore(Type.getType(type));
        } else if (opcode == GETFIELD) {
            probeField(DUP, field, "readField");
        }
        super.visitFieldInsn(opcode, owner, name, type);
        // Afterwards, since the access may first run the initialiser that writes the field.
        if (opcode == GETSTATIC || opcode == PUTSTATIC) {
            probeField(ACONST_NULL, field, opcode == GETSTATIC ? "readField" : "writeField");
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        if (!owner.startsWith("eapr/runner/") && classes.declarer(owner, name + type) == null) {
            probeCall(opcode, owner, name, type);
        }
        super.visitMethodInsn(opcode, owner, name, type, onInterface);
        if (name.equals("<init>")) {
            isConstructed |= unconstructed == 0;
            unconstructed = Math.max(0, unconstructed - 1);
        }
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + 4, locals + mostSpilt);
    }

    private void probeField(int pushObject, String field, String probe) {
        super.visitInsn(pushObject);
        super.visitLdcInsn(field);
        probe(probe, "(Ljava/lang/Object;Ljava/lang/String;)V");
    }

    private void probeCall(int opcode, String owner, String name, String type) {
        Type[] arguments = Type.getArgumentTypes(type);
        spill(arguments);
        if (opcode == INVOKESTATIC || name.equals("<init>")) {
            super.visitInsn(ICONST_1);
        } else {
            super.visitInsn(DUP);
            super.visitLdcInsn(name + type);
            super.visitInsn(opcode == INVOKESPECIAL ? ICONST_0 : ICONST_1);
            probe("call", "(Ljava/lang/Object;Ljava/lang/String;Z)Z");
        }
        int written = writtenArgument(owner, name, type);
        for (int i = 0, slot = firstFree; i < arguments.length; slot += arguments[i++].getSize()) {
            if (i == written) {
                super.visitVarInsn(ALOAD, slot);
                probe("writeArgument", "(Ljava/lang/Object;)V");
            } else if (arguments[i].getSort() >= Type.ARRAY) {
                super.visitInsn(DUP);
                super.visitVarInsn(ALOAD, slot);
                probe("readArgument", "(ZLjava/lang/Object;)V");
            }
        }
        super.visitInsn(POP);
        restore(arguments);
    }

    /** The JDK's static methods that fill, sort or copy have no receiver, and an argument takes its place. */
    private static int writtenArgument(String owner, String name, String type) {
        if (owner.equals("java/lang/System") && name.equals("arraycopy")) {
            return 2;
        }
        boolean isUtility = owner.equals("java/util/Arrays") || owner.equals("java/util/Collections");
        return isUtility && (type.endsWith(")V") || name.equals("addAll")) ? 0 : -1;
    }

    private void spill(Type... operands) {
        int slot = firstFree;
        for (Type operand : operands) {
            slot += operand.getSize();
        }
        mostSpilt = Math.max(mostSpilt, slot - firstFree);
        for (int i = operands.length - 1; i >= 0; i--) {
            slot -= operands[i].getSize();
            super.visitVarInsn(operands[i].getOpcode(ISTORE), slot);
        }
    }

    private void restore(Type... operands) {
        int slot = firstFree;
        for (Type operand : operands) {
            super.visitVarInsn(operand.getOpcode(ILOAD), slot);
            slot += operand.getSize();
        }
    }
}
