package eapr.junit;

import eapr.runner.Framework;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs Jupiter tests, one at a time, so that each line is counted with the test that ran it. */
public final class JUnit5 implements Framework {
    private final Launcher launcher = LauncherFactory.create();

    @Override
    public boolean run(Class<?> holder, Listener listener) {
        PostDiscoveryFilter wanted = descriptor -> {
            TestSource source = descriptor.getSource().orElse(null);
            return FilterResult.includedIf(!(source instanceof MethodSource) || listener.wantsSomeOf(name((MethodSource) source)));
        };
        launcher.execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(holder))
                .filters(EngineFilter.includeEngines("junit-jupiter"), wanted)
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .build(), new Events(listener));
        return true;
    }

    private static String name(MethodSource method) {
        return method.getClassName() + "#" + method.getMethodName();
    }

    private static final class Events implements TestExecutionListener {
        private final Listener listener;
        /** The method last entered, since a dynamic test need not name its source. */
        private String method = "";

        Events(Listener listener) {
            this.listener = listener;
        }

        @Override
        public void executionStarted(TestIdentifier test) {
            test.getSource().filter(MethodSource.class::isInstance).ifPresent(source -> method = name((MethodSource) source));
            if (test.isTest()) {
                StringBuilder name = new StringBuilder(method);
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
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                listener.failed(result.getThrowable().orElse(null));
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                listener.skipped();
            }
            if (test.isTest()) {
                listener.finished();
            }
        }
    }
}
