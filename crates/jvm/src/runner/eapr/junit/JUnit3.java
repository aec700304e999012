package eapr.junit;

import eapr.runner.Framework;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;
import junit.extensions.TestDecorator;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import org.junit.runner.RunWith;

/** Runs subclasses of {@code TestCase}. JUnit 4 can too, but cannot pick one test out of a nested or decorated suite. */
public final class JUnit3 implements Framework {
    @Override
    public boolean run(Class<?> holder, Listener listener) throws ReflectiveOperationException {
        if (!TestCase.class.isAssignableFrom(holder) || holder.isAnnotationPresent(RunWith.class)) {
            return false;
        }
        Test suite = suite(holder);
        if (holdsTestOf(holder, suite)) {
            suite.run(new Result(holder, listener));
        }
        return true;
    }

    private static Test suite(Class<?> holder) throws ReflectiveOperationException {
        for (Method method : holder.getMethods()) {
            if (method.getName().equals("suite") && method.getParameterCount() == 0
                    && Modifier.isStatic(method.getModifiers()) && method.getDeclaringClass() == holder) {
                return (Test) method.invoke(null);
            }
        }
        return new TestSuite(holder);
    }

    /** A suite of other classes' tests is left alone, since those classes are run anyway. */
    private static boolean holdsTestOf(Class<?> holder, Test test) {
        if (test instanceof TestSuite) {
            return Collections.list(((TestSuite) test).tests()).stream().anyMatch(inner -> holdsTestOf(holder, inner));
        }
        return test instanceof TestDecorator ? holdsTestOf(holder, ((TestDecorator) test).getTest()) : belongs(test, holder);
    }

    private static boolean belongs(Test test, Class<?> holder) {
        return test.getClass() == holder || test.getClass().getName().startsWith(holder.getName() + "$");
    }

    private static final class Result extends TestResult {
        private final Class<?> holder;
        private final Listener listener;

        Result(Class<?> holder, Listener listener) {
            this.holder = holder;
            this.listener = listener;
        }

        @Override
        protected void run(TestCase test) {
            String name = test.getClass().getName() + "#" + test.getName();
            if (belongs(test, holder) && listener.wants(name)) {
                listener.started(name);
                super.run(test);
                listener.finished();
            }
        }

        @Override
        public synchronized void addError(Test test, Throwable cause) {
            listener.failed(cause);
        }

        @Override
        public synchronized void addFailure(Test test, AssertionFailedError cause) {
            listener.failed(cause);
        }
    }
}
