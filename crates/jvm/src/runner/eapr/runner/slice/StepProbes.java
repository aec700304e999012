package eapr.runner.slice;

import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Notes each instruction of a test's method in its {@link Code}, and has it announce itself before it runs. */
final class StepProbes extends MethodVisitor {
    private final HeapProbes next;
    private final Code code;
    private final boolean hasFrames;
    private final Label guarded = new Label();
    private boolean isGuarded;
    private int line;
    /** The number of an instruction that never runs, and stands for the method. */
    private int self;

    StepProbes(HeapProbes next, Code code, boolean hasFrames) {
        super(ASM9, next);
        this.next = next;
        this.code = code;
        this.hasFrames = hasFrames;
    }

    @Override
    public void visitCode() {
        super.visitCode();
        self = Tracer.register(new Instruction(code, NOP, 0));
        probe(self, "enter", "(I)V");
        guardOnceConstructed();
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
        code.addHandler(handler);
        super.visitTryCatchBlock(start, end, handler, type);
    }

    @Override
    public void visitLabel(Label label) {
        code.mark(label);
        super.visitLabel(label);
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        line = number;
        super.visitLineNumber(number, start);
    }

    @Override
    public void visitInsn(int opcode) {
        step(opcode);
        super.visitInsn(opcode);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        step(opcode);
        super.visitIntInsn(opcode, operand);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        step(opcode).variable = variable;
        super.visitVarInsn(opcode, variable);
    }

    @Override
    public void visitIincInsn(int variable, int increment) {
        step(IINC).variable = variable;
        super.visitIincInsn(variable, increment);
    }

    @Override
    public void visitLdcInsn(Object value) {
        step(LDC).pushes = value instanceof Long || value instanceof Double ? 2 : 1;
        super.visitLdcInsn(value);
    }

    /** Stack frames name a NEW by its label, so nothing may come between the two. */
    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode != NEW) {
            step(opcode);
        }
        super.visitTypeInsn(opcode, type);
        if (opcode == NEW) {
            step(opcode);
        }
    }

    @Override
    public void visitMultiANewArrayInsn(String type, int dimensions) {
        step(MULTIANEWARRAY).pops = dimensions;
        super.visitMultiANewArrayInsn(type, dimensions);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
        Instruction access = step(opcode);
        if (opcode == GETFIELD || opcode == GETSTATIC) {
            access.pushes = Type.getType(type).getSize();
        } else {
            access.pops += Type.getType(type).getSize();
        }
        super.visitFieldInsn(opcode, owner, name, type);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        call(opcode, type).callee = name.equals("<init>") && next.isCreating() ? "new " + owner : name;
        super.visitMethodInsn(opcode, owner, name, type, onInterface);
        guardOnceConstructed();
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
        call(INVOKEDYNAMIC, type);
        super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        step(opcode).targets.add(target);
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
        choose(TABLESWITCH, otherwise, labels);
        super.visitTableSwitchInsn(min, max, otherwise, labels);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
        choose(LOOKUPSWITCH, otherwise, labels);
        super.visitLookupSwitchInsn(otherwise, keys, labels);
    }

    /** The handler that sees an exception leave is added last, so that the method's own come first. */
    @Override
    public void visitMaxs(int stack, int locals) {
        code.finish();
        if (isGuarded) {
            Label handler = new Label();
            next.visitTryCatchBlock(guarded, handler, handler, null);
            next.visitLabel(handler);
            if (hasFrames) {
                next.visitFrame(F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
            }
            next.visitInsn(DUP);
            probe(self, "escape", "(Ljava/lang/Throwable;I)V");
            next.visitInsn(ATHROW);
        }
        super.visitMaxs(stack, locals);
    }

    private void guardOnceConstructed() {
        if (!isGuarded && next.isConstructed()) {
            isGuarded = true;
            next.visitLabel(guarded);
        }
    }

    private Instruction call(int opcode, String type) {
        Instruction call = step(opcode);
        call.pops += Arrays.stream(Type.getArgumentTypes(type)).mapToInt(Type::getSize).sum();
        call.pushes = Type.getReturnType(type).getSize();
        return call;
    }

    private void choose(int opcode, Label otherwise, Label[] labels) {
        Instruction branch = step(opcode);
        branch.targets.add(otherwise);
        branch.targets.addAll(Arrays.asList(labels));
    }

    private Instruction step(int opcode) {
        Instruction instruction = new Instruction(code, opcode, line);
        code.instructions.add(instruction);
        probe(Tracer.register(instruction), "step", "(I)V");
        return instruction;
    }

    private void probe(int number, String method, String type) {
        if (number <= Short.MAX_VALUE) {
            next.visitIntInsn(SIPUSH, number);
        } else {
            next.visitLdcInsn(number);
        }
        next.probe(method, type);
    }
}
