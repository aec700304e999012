package eapr.runner;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Puts {@link Switches} on some lines of a method. It writes no stack frames, so the JVM must not verify the class. */
final class SwitchWriter extends MethodVisitor {
    private static final String SWITCHES = "eapr/runner/Switches";
    /** Array stores, from {@code IASTORE}. */
    private static final String ELEMENTS = "IJFDIIII";
    private static final int MORE_STACK = 4;

    private final String className;
    private final Set<Integer> lines;
    private final List<String> names;
    private final Variables variables;
    private final Set<Integer> linesBegun = new HashSet<>();
    /** Null where no early return is safe. */
    private Type returned;
    private int line;
    private int place;
    private int lastCall = Switches.NONE;

    private SwitchWriter(MethodVisitor next, String className, Set<Integer> lines, List<String> names, Variables variables) {
        super(Opcodes.ASM9, next);
        this.className = className;
        this.lines = lines;
        this.names = names;
        this.variables = variables;
    }

    /** Adds the name of each switch to {@code names}, where its place is its number. */
    static byte[] write(String className, byte[] bytes, Set<Integer> lines, List<String> names) {
        ClassFile file = new ClassFile(bytes);
        Map<String, Variables> variables = Variables.of(file.reader);
        Set<String> tooLarge = new HashSet<>();
        for (int before = names.size(); ; names.subList(before, names.size()).clear()) {
            try {
                return file.rewrite(next -> new ClassVisitor(Opcodes.ASM9, next) {
                    @Override
                    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                        MethodVisitor method = super.visitMethod(access, name, type, signature, thrown);
                        boolean generated = (access & Opcodes.ACC_SYNTHETIC) != 0 && !name.startsWith("lambda$");
                        if (generated || name.equals("<clinit>") || tooLarge.contains(name + type)) {
                            return method;
                        }
                        SwitchWriter writer = new SwitchWriter(method, className, lines, names, variables.get(name + type));
                        writer.returned = name.equals("<init>") ? null : Type.getReturnType(type);
                        return writer;
                    }
                });
            } catch (MethodTooLargeException e) {
                tooLarge.add(e.getMethodName() + e.getDescriptor());
            }
        }
    }

    @Override
    public void visitFrame(int type, int localCount, Object[] locals, int stackCount, Object[] stack) {}

    @Override
    public void visitLabel(Label label) {
        place++;
        super.visitLabel(label);
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        super.visitLineNumber(number, start);
        line = number;
        lastCall = Switches.NONE;
        if (returned != null && isWanted() && linesBegun.add(line)) {
            for (int value = returned == Type.BOOLEAN_TYPE ? 1 : 0; value >= 0; value--) {
                Label usual = unlessOn("return");
                push(returned, value);
                super.visitInsn(returned.getOpcode(Opcodes.IRETURN));
                super.visitLabel(usual);
            }
        }
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        if (!isWanted() || opcode == Opcodes.GOTO || opcode == Opcodes.JSR) {
            super.visitJumpInsn(opcode, target);
            return;
        }
        int first = names.size();
        for (String kind : Switches.OF_JUMP) {
            names.add(name(kind));
        }
        watch(first + Switches.WATCH);
        int comparison = opcode;
        if (opcode <= Opcodes.IFLE) {
            super.visitInsn(Opcodes.ICONST_0);
            comparison += Opcodes.IF_ICMPEQ - Opcodes.IFEQ;
        } else if (opcode >= Opcodes.IFNULL) {
            super.visitInsn(Opcodes.ACONST_NULL);
            comparison += Opcodes.IF_ACMPEQ - Opcodes.IFNULL;
        }
        super.visitIntInsn(Opcodes.SIPUSH, comparison);
        super.visitLdcInsn(first);
        call("jumps", comparison < Opcodes.IF_ACMPEQ ? "(IIII)Z" : "(Ljava/lang/Object;Ljava/lang/Object;II)Z");
        super.visitJumpInsn(Opcodes.IFNE, target);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        Runnable usual = () -> super.visitMethodInsn(opcode, owner, name, type, onInterface);
        // The compiler writes these for boxing, joining strings and loops, so no edit could skip them.
        boolean isImplied = owner.startsWith("java/lang/") && (name.equals("valueOf") || name.endsWith("Value") || name.equals("toString"))
                || owner.equals("java/util/Iterator") || name.equals("iterator") || name.startsWith("access$");
        lastCall = Switches.NONE;
        if (!isWanted() || name.equals("<init>") || isImplied) {
            usual.run();
            return;
        }
        Type result = Type.getReturnType(type);
        Type[] arguments = Type.getArgumentTypes(type);
        boolean isChained = name.equals("append") && result.getSort() == Type.OBJECT && opcode != Opcodes.INVOKESTATIC;
        lastCall = names.size();
        skippable(result == Type.VOID_TYPE ? "call" : "value", usual, () -> {
            for (int index = arguments.length - 1; index >= 0; index--) {
                pop(arguments[index]);
            }
            if (!isChained && opcode != Opcodes.INVOKESTATIC) {
                super.visitInsn(Opcodes.POP);
            }
            push(isChained ? Type.VOID_TYPE : result, 0);
        });
    }

    @Override
    public void visitInsn(int opcode) {
        if ((opcode == Opcodes.POP || opcode == Opcodes.POP2) && lastCall != Switches.NONE) {
            names.set(lastCall, name("call"));
        }
        lastCall = Switches.NONE;
        // A return would leave the lock held.
        returned = opcode == Opcodes.MONITORENTER ? null : returned;
        if (isWanted() && Opcodes.IASTORE <= opcode && opcode <= Opcodes.SASTORE) {
            skippable("store", () -> super.visitInsn(opcode), () -> {
                pop(Type.getType(ELEMENTS.substring(opcode - Opcodes.IASTORE, opcode - Opcodes.IASTORE + 1)));
                super.visitInsn(Opcodes.POP2);
            });
        } else {
            super.visitInsn(opcode);
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
        if (!isWanted() || opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC || name.contains("$")) {
            super.visitFieldInsn(opcode, owner, name, type);
            return;
        }
        skippable("store", () -> super.visitFieldInsn(opcode, owner, name, type), () -> {
            pop(Type.getType(type));
            pop(opcode == Opcodes.PUTFIELD ? Type.INT_TYPE : Type.VOID_TYPE);
        });
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
        boolean isStore = isWanted() && Opcodes.ISTORE <= opcode && opcode <= Opcodes.ASTORE;
        Type type = isStore ? typeOf(slot) : null;
        if (type == null) {
            super.visitVarInsn(opcode, slot);
        } else {
            skippable("local", () -> super.visitVarInsn(opcode, slot), () -> pop(type));
        }
    }

    @Override
    public void visitIincInsn(int slot, int increment) {
        if (isWanted() && typeOf(slot) != null) {
            skippable("local", () -> super.visitIincInsn(slot, increment), () -> {});
        } else {
            super.visitIincInsn(slot, increment);
        }
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + MORE_STACK, locals);
    }

    private boolean isWanted() {
        return lines.contains(line);
    }

    /** Null unless the slot already holds a variable's value. */
    private Type typeOf(int slot) {
        return variables.at(place).stream().filter(variable -> variable.slot == slot).map(variable -> variable.type).findAny().orElse(null);
    }

    private String name(String kind) {
        return kind + " " + line + " " + className;
    }

    /** Makes a switch. Gives the label that the code goes on at while it is off. */
    private Label unlessOn(String kind) {
        Label usual = new Label();
        super.visitLdcInsn(names.size());
        names.add(name(kind));
        call("isOn", "(I)Z");
        super.visitJumpInsn(Opcodes.IFEQ, usual);
        return usual;
    }

    private void skippable(String kind, Runnable usual, Runnable instead) {
        Label off = unlessOn(kind);
        Label end = new Label();
        instead.run();
        super.visitJumpInsn(Opcodes.GOTO, end);
        super.visitLabel(off);
        usual.run();
        super.visitLabel(end);
    }

    private void watch(int number) {
        Label end = new Label();
        super.visitLdcInsn(number);
        call("isWatched", "(I)Z");
        super.visitJumpInsn(Opcodes.IFEQ, end);
        for (Variables.Variable variable : variables.at(place)) {
            int sort = variable.type.getSort();
            super.visitVarInsn(variable.type.getOpcode(Opcodes.ILOAD), variable.slot);
            if (sort <= Type.FLOAT) {
                super.visitInsn(sort == Type.FLOAT ? Opcodes.F2D : Opcodes.I2L);
            }
            super.visitIntInsn(Opcodes.SIPUSH, variable.slot);
            call("see", sort >= Type.ARRAY ? "(Ljava/lang/Object;I)V" : sort == Type.FLOAT || sort == Type.DOUBLE ? "(DI)V" : "(JI)V");
        }
        super.visitLabel(end);
    }

    private void pop(Type type) {
        if (type.getSize() > 0) {
            super.visitInsn(type.getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
        }
    }

    /** {@code value} counts only for types that the JVM holds as an int. */
    private void push(Type type, int value) {
        int[] zeros = {Opcodes.FCONST_0, Opcodes.LCONST_0, Opcodes.DCONST_0, Opcodes.ACONST_NULL, Opcodes.ACONST_NULL};
        if (type.getSort() != Type.VOID) {
            super.visitInsn(type.getSort() <= Type.INT ? Opcodes.ICONST_0 + value : zeros[type.getSort() - Type.FLOAT]);
        }
    }

    private void call(String method, String type) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, SWITCHES, method, type, false);
    }
}
