package eapr.runner.slice;

import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** Who last wrote each field and array element, by the identity of its object. */
final class Heap {
    /** Stands for the object that holds the static fields. */
    static final Object STATICS = new Object();

    private static final class Cells {
        final Map<String, Origin> fields = new HashMap<>(4);
        Origin[] elements;
        /** The last untraced call that may have changed the object. */
        Origin hidden;
    }

    private final Map<Object, Cells> objects = new IdentityHashMap<>();

    synchronized void readField(Object object, String field, Origin reader) {
        Cells cells = objects.get(object);
        if (cells != null) {
            reader.add(cells.fields.get(field));
        }
    }

    synchronized void writeField(Object object, String field, Origin writer) {
        cells(object).fields.put(field, writer);
    }

    synchronized void readElement(Object array, int index, Origin reader) {
        Cells cells = objects.get(array);
        if (cells != null) {
            boolean isWritten = cells.elements != null && index >= 0 && index < cells.elements.length;
            reader.add(cells.hidden).add(isWritten ? cells.elements[index] : null);
        }
    }

    synchronized void writeElement(Object array, int index, Origin writer) {
        int length = Array.getLength(array);
        if (index >= 0 && index < length) {
            Cells cells = cells(array);
            if (cells.elements == null) {
                cells.elements = new Origin[length];
            }
            cells.elements[index] = writer;
        }
    }

    /** What untraced code can see of an object. It reaches the project's fields only through traced methods. */
    synchronized void readWhole(Object object, Origin reader) {
        Cells cells = objects.get(object);
        if (cells == null) {
            return;
        }
        Origin last = cells.hidden;
        reader.add(last);
        for (int i = 0; cells.elements != null && i < cells.elements.length; i++) {
            if (cells.elements[i] != last) {
                last = cells.elements[i];
                reader.add(last);
            }
        }
    }

    /** For {@code Object.clone}, which does see them. */
    synchronized void readFields(Object object, Origin reader) {
        cells(object).fields.values().forEach(reader::add);
    }

    /** The writer may have changed only a part, so it inherits what was there. */
    synchronized void writeWhole(Object object, Origin writer) {
        Cells cells = cells(object);
        cells.hidden = writer.add(cells.hidden);
    }

    private Cells cells(Object object) {
        return objects.computeIfAbsent(object, unused -> new Cells());
    }
}
