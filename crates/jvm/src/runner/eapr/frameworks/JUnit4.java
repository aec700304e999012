package eapr.frameworks;

import eapr.runner.Framework;
import eapr.runner.TestChoice;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** Runs classes with {@code @Test} methods or a runner of their own. */
public final class JUnit4 implements Framework {
    private static final Pattern METHOD_AND_CLASS = Pattern.compile("(?s)^(.*)\\((.*)\\)$");

    @Override
    public void run(Class<?> holder, TestChoice choice, Listener listener) {
        if (JUnit3.takes(holder) || !holder.isAnnotationPresent(RunWith.class) && !hasTests(holder)) {
            return;
        }
        Runner runner = Request.aClass(holder).getRunner();
        Wanted wanted = new Wanted(holder, choice, listener);
        if (wanted.narrow(runner, runner.getDescription())) {
            RunNotifier notifier = new RunNotifier();
            notifier.addListener(new Events(wanted, listener));
            runner.run(notifier);
        }
    }

    static boolean hasTests(Class<?> holder) {
        return Arrays.stream(holder.getMethods()).anyMatch(method -> method.isAnnotationPresent(Test.class));
    }

    static final class Wanted extends Filter {
        private final Class<?> holder;
        private final TestChoice choice;
        private final Listener listener;
        private final Map<Description, String> names = new HashMap<>();
        private final Map<String, Integer> rows = new HashMap<>();

        Wanted(Class<?> holder, TestChoice choice, Listener listener) {
            this.holder = holder;
            this.choice = choice;
            this.listener = listener;
        }

        /** Returns whether any of the runner's tests is left. */
        boolean narrow(Object runner, Description all) {
            nameAll(all);
            try {
                apply(runner);
                return true;
            } catch (NoTestsRemainException nothingToRun) {
                return false;
            }
        }

        private void nameAll(Description description) {
            if (description.isTest()) {
                name(description);
            }
            description.getChildren().forEach(this::nameAll);
        }

        /** A row's own name may hold a hash code or the time, so it gets its number instead. */
        String name(Description test) {
            return names.computeIfAbsent(test, unused -> {
                String shown = part(test, "$1");
                // Some runners put the method last, in brackets.
                String method = shown.startsWith("[") ? shown.replaceAll("(?s).*\\((\\w+)\\)$|.*", "$1") : shown.split("[\\[(]", -1)[0];
                String name = part(test, "$2") + "#" + method.trim();
                return method.equals(shown) ? name : name + "[" + (rows.merge(name, 1, Integer::sum) - 1) + "]";
            });
        }

        /** Of a name such as {@code method(class)}, which JUnit 4.5 cannot take apart. */
        private static String part(Description test, String group) {
            return METHOD_AND_CLASS.matcher(test.getDisplayName()).replaceFirst(group);
        }

        @Override
        public boolean shouldRun(Description description) {
            if (!description.isTest()) {
                return description.getChildren().stream().anyMatch(this::shouldRun);
            }
            if (!listener.wants(name(description))) {
                return false;
            }
            Class<?> owner = owner(description);
            List<String> categories = categories(description, owner);
            boolean isIncluded = choice.includedTags.isEmpty() || !Collections.disjoint(categories, choice.includedTags);
            return isIncluded && Collections.disjoint(categories, choice.excludedTags) && !choice.runsElsewhere(owner, holder);
        }

        /** JUnit would ask its own class loader, which does not know the project. */
        private Class<?> owner(Description test) {
            try {
                return Class.forName(part(test, "$2"), false, holder.getClassLoader());
            } catch (ClassNotFoundException | LinkageError notAClass) {
                return null;
            }
        }

        /** Found by name, since JUnit before 4.8 has no categories. */
        private static List<String> categories(Description test, Class<?> owner) {
            List<Annotation> annotations = new ArrayList<>(test.getAnnotations());
            annotations.addAll(owner == null ? Collections.emptyList() : Arrays.asList(owner.getAnnotations()));
            List<String> names = new ArrayList<>();
            for (Annotation annotation : annotations) {
                if (annotation.annotationType().getName().equals("org.junit.experimental.categories.Category")) {
                    try {
                        addWithSupertypes((Class<?>[]) annotation.annotationType().getMethod("value").invoke(annotation), names);
                    } catch (ReflectiveOperationException e) {
                        throw new IllegalStateException(e);
                    }
                }
            }
            return names;
        }

        private static void addWithSupertypes(Class<?>[] types, List<String> names) {
            for (Class<?> type : types) {
                if (type != null) {
                    names.add(type.getName());
                    addWithSupertypes(type.getInterfaces(), names);
                    addWithSupertypes(new Class<?>[] {type.getSuperclass()}, names);
                }
            }
        }

        @Override
        public String describe() {
            return "the tests that eapr asked for";
        }
    }

    private static final class Events extends RunListener {
        private final Wanted wanted;
        private final Listener listener;

        Events(Wanted wanted, Listener listener) {
            this.wanted = wanted;
            this.listener = listener;
        }

        @Override
        public void testStarted(Description test) {
            listener.started(wanted.name(test));
        }

        @Override
        public void testFailure(Failure failure) {
            listener.failed(failure.getException());
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            listener.skipped();
        }

        @Override
        public void testFinished(Description test) {
            listener.finished();
        }
    }
}
