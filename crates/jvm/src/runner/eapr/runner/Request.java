package eapr.runner;

import java.io.File;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One message from the driver, read field by field. {@code wire.rs} is the other end. */
final class Request {
    static final int SET_UP = 0;
    static final int COMPILE = 1;
    static final int RUN = 2;
    static final int KEEP = 3;
    static final int CHOOSE = 4;
    static final int SLICE = 20;

    final int kind;
    private final ByteBuffer body;

    Request(byte[] bytes) {
        body = ByteBuffer.wrap(bytes);
        kind = integer();
    }

    int integer() {
        return body.getInt();
    }

    long number() {
        return body.getLong();
    }

    boolean flag() {
        return integer() != 0;
    }

    byte[] bytes() {
        byte[] bytes = new byte[integer()];
        body.get(bytes);
        return bytes;
    }

    String string() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    List<File> files() {
        return strings().stream().map(File::new).collect(Collectors.toList());
    }

    /** Contents by name. */
    Map<String, byte[]> contents() {
        Map<String, byte[]> contents = new HashMap<>();
        for (int left = integer(); left > 0; left--) {
            contents.put(string(), bytes());
        }
        return contents;
    }

    List<String> strings() {
        List<String> strings = new ArrayList<>();
        for (int left = integer(); left > 0; left--) {
            strings.add(string());
        }
        return strings;
    }
}
