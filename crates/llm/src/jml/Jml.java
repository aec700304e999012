package eapr.jml;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a method's checking wrapper calls. It reports nothing: eapr sees which lines of the wrapper ran. */
public final class Jml {
    private static final long WIDEST_RANGE = 1_000_000;
    private static final ThreadLocal<Boolean> CHECKING = ThreadLocal.withInitial(() -> false);

    public interface Value<T> {
        T get() throws Exception;
    }

    public interface Test {
        boolean at(long value) throws Exception;
    }

    public interface Term {
        long at(long value) throws Exception;
    }

    /** A clause that cannot be evaluated here, and so is given the benefit of the doubt. */
    private static final class Unknown extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** An {@code \old} value whose evaluation threw. */
    private static final class Undefined {
        final Exception cause;

        Undefined(Exception cause) {
            this.cause = cause;
        }
    }

    private Jml() {}

    /** Whether the caller is itself a clause, in which case the method runs unchecked. */
    public static boolean isChecking() {
        return CHECKING.get();
    }

    /** As in JML, a clause that throws is false. */
    public static boolean holds(Value<Boolean> clause) {
        Object value = keep(clause);
        return value instanceof Undefined ? ((Undefined) value).cause instanceof Unknown : Boolean.TRUE.equals(value);
    }

    public static void violated() {}

    /** Evaluates an {@code \old} expression on entry. */
    public static Object keep(Value<?> expression) {
        CHECKING.set(true);
        try {
            return expression.get();
        } catch (Exception cause) {
            return new Undefined(cause);
        } finally {
            CHECKING.set(false);
        }
    }

    /** What {@link #keep} kept. The first argument is there to give the type. */
    @SuppressWarnings("unchecked")
    public static <T> T kept(T type, Object value) throws Exception {
        if (value instanceof Undefined) {
            throw ((Undefined) value).cause;
        }
        return (T) value;
    }

    /** The elements of an array or a collection as they are now, for a quantifier to read later. */
    public static Object copy(Object value) {
        if (value == null || value instanceof Number || value instanceof String || value instanceof Boolean
                || value instanceof Character || value instanceof Enum) {
            return value;
        }
        if (value.getClass().isArray()) {
            Class<?> element = value.getClass().getComponentType();
            Object copy = Array.newInstance(element, Array.getLength(value));
            for (int i = 0; i < Array.getLength(value); i++) {
                Array.set(copy, i, element.isArray() ? copy(Array.get(value, i)) : Array.get(value, i));
            }
            return copy;
        }
        try {
            return value.getClass().getMethod("clone").invoke(value);
        } catch (ReflectiveOperationException notCloneable) {
            if (value instanceof List) {
                return new ArrayList<>((Collection<?>) value);
            } else if (value instanceof Set) {
                return new LinkedHashSet<>((Collection<?>) value);
            } else if (value instanceof Map) {
                return new LinkedHashMap<>((Map<?, ?>) value);
            }
            throw new Unknown();
        }
    }

    public static boolean forall(long low, long high, Test test) throws Exception {
        return !exists(low, high, value -> !test.at(value));
    }

    public static boolean exists(long low, long high, Test test) throws Exception {
        for (long step = 0, count = count(low, high); step < count; step++) {
            if (test.at(low + step)) {
                return true;
            }
        }
        return false;
    }

    public static long sum(long low, long high, Term term) throws Exception {
        long sum = 0;
        for (long step = 0, count = count(low, high); step < count; step++) {
            sum += term.at(low + step);
        }
        return sum;
    }

    private static long count(long low, long high) {
        if (high < low) {
            return 0;
        }
        if (high - low < 0 || high - low > WIDEST_RANGE) {
            throw new Unknown();
        }
        return high - low + 1;
    }
}
