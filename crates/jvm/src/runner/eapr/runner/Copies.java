package eapr.runner;

import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Lets one class hold many candidates. The driver writes them into copies of their methods and constructors, which
 * {@code copies.rs} marks with numbers. Here the original is made to hand its call to the copy that is on.
 */
final class Copies {
    private static final Pattern METHOD_MARK = Pattern.compile("\\$eapr\\$(\\d+)\\$$");
    private static final Pattern CONSTRUCTOR_MARK = Pattern.compile("Ljava/lang/Void;((?:\\[[ZBSCIJFD]){4})");
    private static final String DIGITS = "ZBSCIJFD";
    private static final int MARKING_PARAMETERS = 5;

    private static final class Copy {
        final String name;
        final String type;
        final int number;
        /** The name and type of its original. */
        final String original;

        Copy(String name, String type, int number, String original) {
            this.name = name;
            this.type = type;
            this.number = number;
            this.original = original;
        }
    }

    private Copies() {}

    static boolean isCopy(String name, String type) {
        return copy(name, type) != null;
    }

    static byte[] join(byte[] bytes) {
        ClassFile file = new ClassFile(bytes);
        Map<String, SortedMap<Integer, Copy>> copies = new HashMap<>();
        file.reader.accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                Copy copy = copy(name, type);
                if (copy != null) {
                    copies.computeIfAbsent(copy.original, unused -> new TreeMap<>()).put(copy.number, copy);
                }
                return null;
            }
        }, ClassReader.SKIP_CODE);
        return copies.isEmpty() ? bytes : file.rewrite(next -> new ClassVisitor(Opcodes.ASM9, next) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                if (isCopy(name, type)) {
                    int hidden = access & ~(Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED) | Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;
                    return withoutAnnotations(super.visitMethod(hidden, name, type, signature, thrown));
                }
                MethodVisitor method = super.visitMethod(access, name, type, signature, thrown);
                SortedMap<Integer, Copy> own = copies.get(name + type);
                return own == null ? method : new Original(method, file.reader, access, type, own);
            }
        });
    }

    /** Null for any other method. A lambda or an accessor may carry a copy's name, but not at its end. */
    private static Copy copy(String name, String type) {
        if (name.endsWith("$")) {
            Matcher mark = METHOD_MARK.matcher(name);
            return mark.find() ? new Copy(name, type, Integer.parseInt(mark.group(1)), mark.replaceFirst("") + type) : null;
        }
        Matcher mark = name.equals("<init>") ? CONSTRUCTOR_MARK.matcher(type) : null;
        if (mark == null || !mark.find()) {
            return null;
        }
        int number = mark.group(1).replace("[", "").chars().map(DIGITS::indexOf).reduce(0, (high, low) -> high * DIGITS.length() + low);
        return new Copy(name, type, number, name + mark.replaceFirst(""));
    }

    /** So that no framework takes a copy for a bean's property, or for something to inject. */
    private static MethodVisitor withoutAnnotations(MethodVisitor next) {
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public AnnotationVisitor visitAnnotation(String type, boolean visible) {
                return null;
            }
        };
    }

    private static final class Original extends MethodVisitor {
        private final String owner;
        private final boolean inInterface;
        private final boolean hasFrames;
        private final boolean isStatic;
        private final String type;
        private final SortedMap<Integer, Copy> copies;

        Original(MethodVisitor next, ClassReader reader, int access, String type, SortedMap<Integer, Copy> copies) {
            super(Opcodes.ASM9, next);
            owner = reader.getClassName();
            inInterface = (reader.getAccess() & Opcodes.ACC_INTERFACE) != 0;
            hasFrames = reader.readUnsignedShort(ClassFile.VERSION_OFFSET) >= Opcodes.V1_6;
            isStatic = (access & Opcodes.ACC_STATIC) != 0;
            this.type = type;
            this.copies = copies;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            int[] numbers = copies.keySet().stream().mapToInt(Integer::intValue).toArray();
            Label[] cases = copies.values().stream().map(copy -> new Label()).toArray(Label[]::new);
            Label ownCode = new Label();
            super.visitLdcInsn(copies.keySet().stream().map(String::valueOf).collect(Collectors.joining(" ", " ", " ")));
            super.visitMethodInsn(Opcodes.INVOKESTATIC, "eapr/runner/Candidates", "active", "(Ljava/lang/String;)I", false);
            super.visitLookupSwitchInsn(ownCode, numbers, cases);
            for (int index = 0; index < numbers.length; index++) {
                begin(cases[index]);
                handTo(copies.get(numbers[index]));
            }
            begin(ownCode);
            // The method's own first instruction may have a frame too.
            super.visitInsn(Opcodes.NOP);
        }

        private void begin(Label label) {
            super.visitLabel(label);
            if (hasFrames) {
                super.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
            }
        }

        private void handTo(Copy copy) {
            int slot = 0;
            if (!isStatic) {
                super.visitVarInsn(Opcodes.ALOAD, slot++);
            }
            // After the mark come any variables that a local class captures.
            Matcher mark = CONSTRUCTOR_MARK.matcher(copy.type);
            Type[] parameters = Type.getArgumentTypes(copy.type);
            int marked = mark.find() ? Type.getArgumentTypes(copy.type.substring(0, mark.start()) + ")V").length : parameters.length;
            for (int index = 0; index < parameters.length; index++) {
                Type parameter = parameters[index];
                if (index >= marked && index < marked + MARKING_PARAMETERS) {
                    super.visitInsn(Opcodes.ACONST_NULL);
                } else {
                    super.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
                    slot += parameter.getSize();
                }
            }
            super.visitMethodInsn(isStatic ? Opcodes.INVOKESTATIC : Opcodes.INVOKESPECIAL, owner, copy.name, copy.type, inInterface);
            super.visitInsn(Type.getReturnType(type).getOpcode(Opcodes.IRETURN));
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(Math.max(stack, locals + MARKING_PARAMETERS + 1), locals);
        }
    }
}
