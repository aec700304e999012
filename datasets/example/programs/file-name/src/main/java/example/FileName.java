package example;

import java.util.Locale;

/** The parts of a file's name. */
public final class FileName {
    private final String name;

    public FileName(String path) {
        this.name = path.substring(path.lastIndexOf('/') + 1);
    }

    /** Returns what follows the last dot, in lower case, or nothing if there is no dot. */
    public String extension() {
        int dot = name.indexOf('.');
        if (dot < 0) {
            return "";
        }
        return name.substring(dot + 1).toLowerCase(Locale.ROOT);
    }

    public boolean isHidden() {
        return name.startsWith(".");
    }
}
