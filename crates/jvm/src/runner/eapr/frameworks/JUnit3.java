package eapr.frameworks;

import eapr.runner.Framework;
import eapr.runner.TestChoice;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import junit.extensions.TestDecorator;
import junit.framework.AssertionFailedError;
import junit.framework.JUnit4TestAdapter;
import junit.framework.JUnit4TestCaseFacade;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import org.junit.Ignore;
import org.junit.runner.RunWith;

/** Runs subclasses of {@code TestCase}, and suites. JUnit 4 can too, but cannot pick one test out of a decorated suite. */
public final class JUnit3 implements Framework {
    @Override
    public void run(Class<?> holder, TestChoice choice, Listener listener) throws ReflectiveOperationException {
        // These tests have no category.
        if (takes(holder) && !holder.isAnnotationPresent(Ignore.class) && choice.includedTags.isEmpty()) {
            Method listing = TestChoice.suiteMethod(holder);
            Test suite = listing == null ? testsOf(holder, listener.onlyTest()) : (Test) listing.invoke(null);
            Result result = new Result(holder, choice, listener);
            if (result.holdsWanted(suite)) {
                suite.run(result);
            }
        }
    }

    /** JUnit would make every test of the class, and some classes have thousands. */
    private static Test testsOf(Class<?> holder, String only) {
        String method = only.substring(only.indexOf('#') + 1);
        try {
            holder.getMethod(method);
            return TestSuite.createTest(holder.asSubclass(TestCase.class), method);
        } catch (NoSuchMethodException notOneTest) {
            return new TestSuite(holder);
        }
    }

    static boolean takes(Class<?> holder) {
        boolean isSuite = TestChoice.suiteMethod(holder) != null && !JUnit4.hasTests(holder);
        return (TestCase.class.isAssignableFrom(holder) || isSuite) && !holder.isAnnotationPresent(RunWith.class);
    }

    private static final class Result extends TestResult {
        private final Class<?> holder;
        private final TestChoice choice;
        private final Listener listener;
        /** For the tests of JUnit 4 that the suite lists. */
        private final JUnit4.Wanted adapted;

        Result(Class<?> holder, TestChoice choice, Listener listener) {
            this.holder = holder;
            this.choice = choice;
            this.listener = listener;
            adapted = new JUnit4.Wanted(holder, choice, listener);
        }

        /** Also narrows each adapter to its wanted tests. */
        boolean holdsWanted(Test test) {
            if (test instanceof TestSuite) {
                return Collections.list(((TestSuite) test).tests()).stream().map(this::holdsWanted).reduce(false, Boolean::logicalOr);
            } else if (test instanceof TestDecorator) {
                return holdsWanted(((TestDecorator) test).getTest());
            } else if (test instanceof JUnit4TestAdapter) {
                return adapted.narrow(test, ((JUnit4TestAdapter) test).getDescription());
            }
            return !(test instanceof TestCase) || isWarning((TestCase) test) || isWanted((TestCase) test);
        }

        @Override
        protected void run(TestCase test) {
            if (isWarning(test)) {
                tellIfBroken(test);
            } else if (isWanted(test)) {
                super.run(test);
            }
        }

        private boolean isWanted(TestCase test) {
            return listener.wants(name(test)) && !(choice.runsElsewhere(test.getClass(), holder) && isPlain(test));
        }

        /** Whether JUnit would make this very test from its class alone. */
        private static boolean isPlain(TestCase test) {
            String name = String.valueOf(test.getName());
            boolean isBuildable = Arrays.stream(test.getClass().getConstructors()).map(made -> Arrays.asList(made.getParameterTypes()))
                    .anyMatch(types -> types.isEmpty() || types.equals(Collections.singletonList(String.class)));
            return Modifier.isPublic(test.getClass().getModifiers()) && isBuildable && name.startsWith("test");
        }

        /** JUnit puts one in the place of a test that it could not make. */
        private static boolean isWarning(TestCase test) {
            return test.getClass().getEnclosingClass() == TestSuite.class;
        }

        /** Its other warnings are of classes that are no tests. */
        private void tellIfBroken(TestCase warning) {
            try {
                warning.runBare();
            } catch (Throwable said) {
                if (String.valueOf(said.getMessage()).startsWith("Exception in constructor")) {
                    listener.failed(said);
                }
            }
        }

        private String name(Test test) {
            if (test instanceof JUnit4TestCaseFacade) {
                return adapted.name(((JUnit4TestCaseFacade) test).getDescription());
            }
            return test.getClass().getName() + "#" + (test instanceof TestCase ? ((TestCase) test).getName() : "run");
        }

        @Override
        public void startTest(Test test) {
            listener.started(name(test));
        }

        @Override
        public void endTest(Test test) {
            listener.finished();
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
