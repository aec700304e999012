package eapr.frameworks;

import eapr.runner.Framework;
import eapr.runner.TestChoice;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Runs the tests of TestNG 6 and 7. */
public final class TestNg implements Framework {
    @Override
    public void run(Class<?> holder, TestChoice choice, Listener listener) {
        if (!hasTests(holder)) {
            return;
        }
        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        testng.setTestClasses(new Class<?>[] {holder});
        testng.setGroups(String.join(",", choice.includedTags));
        testng.setExcludedGroups(String.join(",", choice.excludedTags));
        Events events = new Events(listener);
        testng.setMethodInterceptor(events::wanted);
        testng.addListener((ITestNGListener) events);
        testng.run();
    }

    private static boolean hasTests(Class<?> holder) {
        for (Class<?> type = holder; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (type.isAnnotationPresent(Test.class) || method.isAnnotationPresent(Test.class) || method.isAnnotationPresent(Factory.class)) {
                    return true;
                }
            }
        }
        return Arrays.stream(holder.getConstructors()).anyMatch(constructor -> constructor.isAnnotationPresent(Factory.class));
    }

    private static String name(ITestNGMethod method) {
        return method.getTestClass().getRealClass().getName() + "#" + method.getMethodName();
    }

    private static final class Events extends TestListenerAdapter {
        private final Listener listener;
        private final Map<String, Integer> rows = new HashMap<>();

        Events(Listener listener) {
            this.listener = listener;
        }

        /** As an {@link IMethodInterceptor}. */
        List<IMethodInstance> wanted(List<IMethodInstance> methods, ITestContext context) {
            return methods.stream().filter(method -> listener.wantsSomeOf(name(method.getMethod()))).collect(Collectors.toList());
        }

        @Override
        public void onTestStart(ITestResult test) {
            String name = name(test.getMethod());
            listener.started(test.getParameters().length == 0 ? name : name + "[" + (rows.merge(name, 1, Integer::sum) - 1) + "]");
        }

        @Override
        public void onTestSuccess(ITestResult test) {
            listener.finished();
        }

        @Override
        public void onTestFailedButWithinSuccessPercentage(ITestResult test) {
            listener.finished();
        }

        @Override
        public void onTestFailure(ITestResult test) {
            listener.failed(test.getThrowable());
            listener.finished();
        }

        @Override
        public void onTestSkipped(ITestResult test) {
            listener.skipped();
            listener.finished();
        }

        @Override
        public void onConfigurationFailure(ITestResult setUp) {
            listener.failed(setUp.getThrowable());
        }
    }
}
