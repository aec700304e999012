package eapr.frameworks;

import eapr.runner.Framework;
import eapr.runner.TestChoice;
import java.util.ServiceLoader;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the JUnit Platform's engines, one test at a time, so that each line is counted with the test that ran it. */
public final class JUnit5 implements Framework {
    private Launcher launcher;
    /** The run's, if the launcher holds an engine or a listener that was loaded for one run alone. */
    private ClassLoader launchersLoader;

    @Override
    public void run(Class<?> holder, TestChoice choice, Listener listener) {
        PostDiscoveryFilter wanted = test -> FilterResult.includedIf(isWanted(test, holder, choice, listener));
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(holder))
                .filters(EngineFilter.excludeEngines("junit-vintage"), wanted)
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        if (!choice.includedTags.isEmpty()) {
            request.filters(TagFilter.includeTags(choice.includedTags));
        }
        if (!choice.excludedTags.isEmpty()) {
            request.filters(TagFilter.excludeTags(choice.excludedTags));
        }
        launcher(holder.getClassLoader()).execute(request.build(), new Events(holder, listener));
    }

    private Launcher launcher(ClassLoader loader) {
        if (launcher == null || launchersLoader != null && launchersLoader != loader) {
            launcher = LauncherFactory.create();
            for (Class<?> service : new Class<?>[] {TestEngine.class, TestExecutionListener.class}) {
                for (Object provider : ServiceLoader.load(service, loader)) {
                    launchersLoader = provider.getClass().getClassLoader() == loader ? loader : launchersLoader;
                }
            }
        }
        return launcher;
    }

    private static boolean isWanted(TestDescriptor test, Class<?> holder, TestChoice choice, Listener listener) {
        TestSource source = test.getSource().orElse(null);
        if (!(source instanceof MethodSource)) {
            return true;
        }
        MethodSource method = (MethodSource) source;
        return listener.wantsSomeOf(name(method)) && !(isInSuite(test.getUniqueId()) && runsElsewhere(method, holder, choice));
    }

    private static boolean isInSuite(UniqueId test) {
        return test.getEngineId().filter("junit-platform-suite"::equals).isPresent();
    }

    private static boolean runsElsewhere(MethodSource method, Class<?> suite, TestChoice choice) {
        try {
            return choice.runsElsewhere(Class.forName(method.getClassName().split("\\$")[0], false, suite.getClassLoader()), suite);
        } catch (ClassNotFoundException notAClass) {
            return false;
        }
    }

    private static String name(MethodSource method) {
        return method.getClassName() + "#" + method.getMethodName();
    }

    private static final class Events implements TestExecutionListener {
        private final Class<?> holder;
        private final Listener listener;
        /** The method that is running, since a dynamic test need not name its source. */
        private String method;
        private String methodId = "";

        Events(Class<?> holder, Listener listener) {
            this.holder = holder;
            this.listener = listener;
        }

        @Override
        public void executionStarted(TestIdentifier test) {
            TestSource source = test.getSource().orElse(null);
            if (method == null && source instanceof MethodSource) {
                method = name((MethodSource) source);
                methodId = test.getUniqueId();
            }
            if (test.isTest()) {
                StringBuilder name = new StringBuilder(method == null ? holder.getName() + "#" + test.getLegacyReportingName() : method);
                for (UniqueId.Segment segment : UniqueId.parse(test.getUniqueId()).getSegments()) {
                    if (segment.getValue().startsWith("#")) {
                        name.append('[').append(segment.getValue().substring(1)).append(']');
                    }
                }
                listener.started(name.toString());
            }
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            Throwable thrown = result.getThrowable().orElse(null);
            // A suite complains when all its tests are left to their own classes.
            boolean isEmptySuite = thrown != null && thrown.getClass().getSimpleName().equals("NoTestsDiscoveredException");
            if (result.getStatus() == TestExecutionResult.Status.FAILED && !isEmptySuite) {
                listener.failed(thrown);
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                listener.skipped();
            }
            if (test.isTest()) {
                listener.finished();
            }
            method = test.getUniqueId().equals(methodId) ? null : method;
        }
    }
}
