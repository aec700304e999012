package eapr.runner.slice;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** What the project's classes declare, read from their files so that none is loaded early. Names have slashes. */
public final class Classes {
    private static final int VERSION_OFFSET = 7;

    private final File folder;
    private final Set<String> main;
    private final Map<String, Declarations> read = new HashMap<>();

    /** {@code main} has the binary names of the classes that are not the tests'. */
    public Classes(File folder, Set<String> main) {
        this.folder = folder;
        this.main = main;
    }

    /** Null for a class that is not the project's. */
    public byte[] bytes(String name) {
        File file = new File(folder, name + ".class");
        try {
            return file.isFile() ? Files.readAllBytes(file.toPath()) : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isTest(String name) {
        return !main.contains(name.replace('/', '.'));
    }

    /**
     * The project's class from which {@code name} has a member, or null if only the JDK or a library can supply it.
     * A method is its name and descriptor; a field is its name.
     */
    synchronized String declarer(String name, String member) {
        Declarations declared = read.computeIfAbsent(name, unused -> new Declarations(bytes(name)));
        if (declared.members.contains(member)) {
            return name;
        }
        for (String parent : declared.parents) {
            String found = declarer(parent, member);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private static final class Declarations extends ClassVisitor {
        final Set<String> members = new HashSet<>();
        final List<String> parents = new ArrayList<>();

        Declarations(byte[] bytes) {
            super(Opcodes.ASM9);
            if (bytes != null) {
                // ASM refuses a version newer than itself.
                bytes[VERSION_OFFSET] = Opcodes.V17;
                new ClassReader(bytes).accept(this, ClassReader.SKIP_CODE);
            }
        }

        @Override
        public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
            parents.add(parent);
            parents.addAll(Arrays.asList(interfaces));
        }

        @Override
        public FieldVisitor visitField(int access, String name, String type, String signature, Object value) {
            members.add(name);
            return null;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            if ((access & Opcodes.ACC_ABSTRACT) == 0) {
                members.add(name + type);
            }
            return null;
        }
    }
}
