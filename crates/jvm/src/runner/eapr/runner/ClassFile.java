package eapr.runner;

import java.nio.ByteBuffer;
import java.util.function.Function;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * A class file to be rewritten. ASM refuses versions newer than itself, although the format has
 * not changed since Java 17, so it is shown an older number and the true one is put back.
 */
final class ClassFile {
    static final int VERSION_OFFSET = 6;

    final ClassReader reader;
    private final short version;

    ClassFile(byte[] bytes) {
        version = ByteBuffer.wrap(bytes).getShort(VERSION_OFFSET);
        reader = new ClassReader(withVersion(bytes.clone(), (short) Math.min(version, Opcodes.V17)));
    }

    byte[] rewrite(Function<ClassVisitor, ClassVisitor> change) {
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(change.apply(writer), 0);
        return withVersion(writer.toByteArray(), version);
    }

    private static byte[] withVersion(byte[] bytes, short version) {
        ByteBuffer.wrap(bytes).putShort(VERSION_OFFSET, version);
        return bytes;
    }
}
