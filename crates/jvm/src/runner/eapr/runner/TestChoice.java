package eapr.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which tests the build runs. */
public final class TestChoice {
    /** Tags, categories or groups. With none included, all are. */
    public final List<String> includedTags;
    public final List<String> excludedTags;

    private final Set<String> holders;

    TestChoice(Request request) {
        holders = new HashSet<>(request.strings());
        includedTags = request.strings();
        excludedTags = request.strings();
    }

    /** Whether a test of {@code member} that a suite lists should be left to that class's own turn. */
    public boolean runsElsewhere(Class<?> member, Class<?> suite) {
        return member != null && member != suite && runsOnItsOwn(member);
    }

    boolean runsOnItsOwn(Class<?> type) {
        if (!holders.contains(type.getName()) || !isConcrete(type)) {
            return false;
        }
        Class<?> outer = type.getEnclosingClass();
        return outer == null || Modifier.isStatic(type.getModifiers()) && !(holders.contains(outer.getName()) && isSuite(outer));
    }

    static boolean isConcrete(Class<?> type) {
        return !Modifier.isAbstract(type.getModifiers()) || isSuite(type);
    }

    /** JUnit 3's way to list tests, declared or inherited; or null. */
    public static Method suiteMethod(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals("suite") && method.getParameterCount() == 0)
                .filter(method -> Modifier.isStatic(method.getModifiers()))
                .findFirst().orElse(null);
    }

    private static boolean isSuite(Class<?> type) {
        for (Annotation annotation : type.getAnnotations()) {
            String written = annotation.toString();
            if (written.startsWith("@org.junit.runner.RunWith") && written.matches(".*\\.(Enclosed|Suite)\\b.*")) {
                return true;
            }
        }
        return !Modifier.isAbstract(type.getModifiers()) && suiteMethod(type) != null;
    }
}
