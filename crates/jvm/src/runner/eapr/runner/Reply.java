package eapr.runner;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * One message to the driver. Each opens with a marker, so that whatever native code or a child
 * process writes to the same pipe can be skipped.
 */
final class Reply {
    static final int BROKEN = 0;
    static final int COMPILED = 1;
    static final int STARTED = 2;
    static final int FINISHED = 3;
    static final int DONE = 4;

    private static final byte[] MARKER = {1, 'e', 'a', 'p', 'r', 2, 3, 4};
    private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);

    private ByteBuffer body = ByteBuffer.allocate(256);

    Reply(int kind) {
        body.put(MARKER).putInt(0).putInt(kind);
    }

    Reply integer(int value) {
        room(4).putInt(value);
        return this;
    }

    Reply number(long value) {
        room(8).putLong(value);
        return this;
    }

    Reply flag(boolean value) {
        return integer(value ? 1 : 0);
    }

    Reply bytes(byte[] value) {
        room(4 + value.length).putInt(value.length).put(value);
        return this;
    }

    Reply string(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    Reply integers(int[] values) {
        integer(values.length);
        for (int value : values) {
            integer(value);
        }
        return this;
    }

    void send() {
        body.putInt(MARKER.length, body.position() - MARKER.length - 4);
        try {
            synchronized (OUT) {
                OUT.write(body.array(), 0, body.position());
            }
        } catch (IOException driverGone) {
            Main.halt();
        }
    }

    private ByteBuffer room(int bytes) {
        if (body.remaining() < bytes) {
            int used = body.position();
            byte[] larger = Arrays.copyOf(body.array(), 2 * used + bytes);
            body = ByteBuffer.wrap(larger, used, larger.length - used);
        }
        return body;
    }
}
