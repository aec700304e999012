package eapr.runner;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Lets one run of javac serve many candidates. The driver writes candidate 7 of method {@code m}
 * as a copy named {@code m$eapr$7$}. Here the class is split into one version for each copy, in
 * which that copy has taken the place of {@code m}.
 */
final class Copies {
    /** The version in which no method is replaced. */
    static final int ORIGINAL = -1;

    private static final String MARK = "$eapr$";

    private Copies() {}

    static Map<Integer, byte[]> split(byte[] bytes) {
        ClassFile file = new ClassFile(bytes);
        Map<Integer, String> replaced = new HashMap<>();
        file.reader.accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                if (isCopy(access, name)) {
                    replaced.put(number(name), originalName(name) + type);
                }
                return null;
            }
        }, ClassReader.SKIP_CODE);
        if (replaced.isEmpty()) {
            return Collections.singletonMap(ORIGINAL, bytes);
        }
        replaced.put(ORIGINAL, "");
        Map<Integer, byte[]> versions = new TreeMap<>();
        replaced.forEach((copy, method) -> versions.put(copy, file.rewrite(next -> keepOnly(copy, method, next))));
        return versions;
    }

    private static ClassVisitor keepOnly(int copy, String replaced, ClassVisitor next) {
        return new ClassVisitor(Opcodes.ASM9, next) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                boolean ofAnotherCopy = name.contains(MARK) && number(name) != copy;
                if (ofAnotherCopy || replaced.equals(name + type)) {
                    return null;
                }
                return super.visitMethod(access, isCopy(access, name) ? originalName(name) : name, type, signature, thrown);
            }
        };
    }

    /** A lambda carries the name of its host too, but is synthetic. */
    private static boolean isCopy(int access, String name) {
        return name.contains(MARK) && (access & Opcodes.ACC_SYNTHETIC) == 0;
    }

    private static String originalName(String name) {
        return name.substring(0, name.indexOf(MARK));
    }

    private static int number(String name) {
        int start = name.indexOf(MARK) + MARK.length();
        return Integer.parseInt(name.substring(start, name.indexOf('$', start)));
    }
}
