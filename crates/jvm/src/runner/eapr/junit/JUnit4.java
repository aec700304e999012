package eapr.junit;

import eapr.runner.Framework;
import java.lang.reflect.Method;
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
import org.junit.runners.Suite;

/** Runs classes with {@code @Test} methods or a runner of their own. */
public final class JUnit4 implements Framework {
    @Override
    public boolean run(Class<?> holder, Listener listener) {
        RunWith runWith = holder.getAnnotation(RunWith.class);
        if (runWith == null && !hasTests(holder)) {
            return false;
        }
        if (runWith != null && runWith.value() == Suite.class && !listsNestedClass(holder)) {
            return true;
        }
        Runner runner = Request.aClass(holder).getRunner();
        try {
            new Wanted(listener).apply(runner);
        } catch (NoTestsRemainException nothingToRun) {
            return true;
        }
        RunNotifier notifier = new RunNotifier();
        notifier.addListener(new Events(listener));
        runner.run(notifier);
        return true;
    }

    private static boolean hasTests(Class<?> holder) {
        for (Method method : holder.getMethods()) {
            if (method.isAnnotationPresent(Test.class)) {
                return true;
            }
        }
        return false;
    }

    /** A suite of top-level classes is left alone, since those are run anyway. */
    private static boolean listsNestedClass(Class<?> holder) {
        Suite.SuiteClasses listed = holder.getAnnotation(Suite.SuiteClasses.class);
        for (Class<?> member : listed == null ? new Class<?>[0] : listed.value()) {
            if (member.isMemberClass()) {
                return true;
            }
        }
        return false;
    }

    private static String name(Description test) {
        return test.getClassName() + "#" + test.getMethodName();
    }

    private static final class Wanted extends Filter {
        private final Listener listener;

        Wanted(Listener listener) {
            this.listener = listener;
        }

        @Override
        public boolean shouldRun(Description description) {
            return description.isTest() ? listener.wants(name(description)) : description.getChildren().stream().anyMatch(this::shouldRun);
        }

        @Override
        public String describe() {
            return "the tests that eapr asked for";
        }
    }

    private static final class Events extends RunListener {
        private final Listener listener;

        Events(Listener listener) {
            this.listener = listener;
        }

        @Override
        public void testStarted(Description test) {
            listener.started(name(test));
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
