package eapr.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Where a method's variables have a value. A place is the number of labels before it. */
final class Variables extends MethodVisitor {
    static final class Variable {
        int slot;
        Type type;
        private int start;
        private int end;
    }

    private final Map<Label, Integer> places = new HashMap<>();
    private final List<Variable> all = new ArrayList<>();

    private Variables() {
        super(Opcodes.ASM9);
    }

    /** By each method's name and descriptor. */
    static Map<String, Variables> of(ClassReader reader) {
        Map<String, Variables> methods = new HashMap<>();
        reader.accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                return methods.computeIfAbsent(name + type, unused -> new Variables());
            }
        }, 0);
        return methods;
    }

    @Override
    public void visitLabel(Label label) {
        places.put(label, places.size() + 1);
    }

    @Override
    public void visitLocalVariable(String name, String type, String signature, Label start, Label end, int slot) {
        Variable variable = new Variable();
        variable.slot = slot;
        variable.type = Type.getType(type);
        variable.start = places.get(start);
        variable.end = places.get(end);
        if (!name.equals("this")) {
            all.add(variable);
        }
    }

    List<Variable> at(int place) {
        return all.stream().filter(variable -> variable.start <= place && place < variable.end).collect(Collectors.toList());
    }
}
