package eapr.runner;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The static fields of some classes and all that they lead to, saved so that they can be put back in place. Of the
 * JDK's objects it knows arrays, collections, atomic values and string builders; any other keeps what is done to it.
 */
final class Statics {
    private interface Undo {
        void run() throws ReflectiveOperationException;
    }

    private final ClassLoader loader;
    private final Set<Object> saved = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> pending = new ArrayDeque<>();
    private final Map<Class<?>, List<Field>> instanceFields = new HashMap<>();
    private final List<Undo> ofFields = new ArrayList<>();
    /** These come last, since a key's hash code depends on its fields. */
    private final List<Undo> ofCollections = new ArrayList<>();

    Statics(ClassLoader loader) {
        this.loader = loader;
    }

    /** Saves an initialised class as it is now. An object that was saved before keeps its earlier state. */
    void save(Class<?> type) throws ReflectiveOperationException {
        if (saved.add(type)) {
            for (Field field : fields(type, true)) {
                saveField(null, field);
            }
        }
        while (!pending.isEmpty()) {
            saveObject(pending.pop());
        }
    }

    /** For a class that has no initialiser, at any time. */
    void saveAsNew(Class<?> type) {
        for (Field field : saved.add(type) ? fields(type, true) : Collections.<Field>emptyList()) {
            Object zero = Array.get(Array.newInstance(field.getType(), 1), 0);
            if (!Modifier.isFinal(field.getModifiers())) {
                ofFields.add(() -> field.set(null, zero));
            }
        }
    }

    void restore() throws ReflectiveOperationException {
        for (List<Undo> list : Arrays.asList(ofFields, ofCollections)) {
            for (int index = 0; index < list.size(); index++) {
                list.get(index).run();
            }
        }
    }

    private static List<Field> fields(Class<?> type, boolean wantsStatic) {
        List<Field> fields = new ArrayList<>();
        try {
            for (Field field : type.getDeclaredFields()) {
                // The compiler's own tables, as for a switch on an enum, never change.
                if (Modifier.isStatic(field.getModifiers()) == wantsStatic && !(wantsStatic && field.isSynthetic())) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
        } catch (NoClassDefFoundError ofAnOptionalLibrary) {
            return Collections.emptyList();
        }
        return fields;
    }

    private void saveField(Object owner, Field field) throws ReflectiveOperationException {
        Object value = field.get(owner);
        if (!Modifier.isFinal(field.getModifiers())) {
            ofFields.add(() -> field.set(owner, value));
        }
        reach(value);
    }

    private void reach(Object value) {
        boolean isPlain = value == null || value instanceof String || value instanceof Class || value instanceof Integer || value instanceof Double;
        if (!isPlain && saved.add(value)) {
            pending.push(value);
        }
    }

    @SuppressWarnings("unchecked")
    private void saveObject(Object object) throws ReflectiveOperationException {
        Class<?> type = object.getClass();
        if (type.isArray()) {
            int length = Array.getLength(object);
            Object copy = Array.newInstance(type.getComponentType(), length);
            System.arraycopy(object, 0, copy, 0, length);
            ofFields.add(() -> System.arraycopy(copy, 0, object, 0, length));
            Arrays.stream(object instanceof Object[] ? (Object[]) object : new Object[0]).forEach(this::reach);
            return;
        }
        for (; type.getClassLoader() == loader; type = type.getSuperclass()) {
            for (Field field : instanceFields.computeIfAbsent(type, owner -> fields(owner, false))) {
                saveField(object, field);
            }
        }
        // An abstract collection of the JDK's holds nothing of its own.
        if (!type.getName().startsWith("java.") || Modifier.isAbstract(type.getModifiers()) || type == Object.class) {
            return;
        }
        if (object instanceof Map) {
            saveMap((Map<Object, Object>) object);
        } else if (object instanceof Collection) {
            saveCollection((Collection<Object>) object);
        } else if (object instanceof AtomicInteger) {
            saveValue(((AtomicInteger) object)::get, ((AtomicInteger) object)::set);
        } else if (object instanceof AtomicLong) {
            saveValue(((AtomicLong) object)::get, ((AtomicLong) object)::set);
        } else if (object instanceof AtomicBoolean) {
            saveValue(((AtomicBoolean) object)::get, ((AtomicBoolean) object)::set);
        } else if (object instanceof AtomicReference) {
            saveValue(((AtomicReference<Object>) object)::get, ((AtomicReference<Object>) object)::set);
        } else if (object instanceof StringBuilder) {
            StringBuilder builder = (StringBuilder) object;
            saveValue(builder::toString, text -> builder.replace(0, builder.length(), text));
        }
    }

    private <T> void saveValue(Supplier<T> get, Consumer<T> set) {
        T value = get.get();
        ofFields.add(() -> set.accept(value));
        reach(value);
    }

    private void saveCollection(Collection<Object> collection) {
        Object[] items = collection.toArray();
        saveItems(items, collection::toArray, () -> {
            collection.clear();
            collection.addAll(Arrays.asList(items));
        });
    }

    private void saveMap(Map<Object, Object> map) {
        Object[] keys = map.keySet().toArray();
        Object[] values = map.values().toArray();
        Runnable refill = () -> {
            map.clear();
            for (int index = 0; index < keys.length; index++) {
                map.put(keys[index], values[index]);
            }
        };
        saveItems(keys, () -> map.keySet().toArray(), refill);
        saveItems(values, () -> map.values().toArray(), refill);
    }

    private void saveItems(Object[] items, Supplier<Object[]> present, Runnable refill) {
        Arrays.stream(items).forEach(this::reach);
        ofCollections.add(() -> {
            Object[] now = present.get();
            int same = 0;
            while (same < Math.min(now.length, items.length) && now[same] == items[same]) {
                same++;
            }
            if (same < Math.max(now.length, items.length)) {
                try {
                    refill.run();
                } catch (UnsupportedOperationException aViewOfAnother) {
                    // What it shows is put back if a field leads to it.
                }
            }
        });
    }
}
