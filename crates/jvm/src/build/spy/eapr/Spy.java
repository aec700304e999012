package eapr;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Map;
import org.apache.maven.eventspy.EventSpy;

/**
 * Writes down each goal that Maven starts, and the settings that the compiler and Surefire get: keys and values, each
 * ended by a NUL. It works by reflection, so that it needs none of Maven's jars and suits any version.
 */
public final class Spy implements EventSpy {
    @Override
    public void init(Context context) {}

    @Override
    public void close() {}

    @Override
    public void onEvent(Object event) throws ReflectiveOperationException, IOException {
        String kind = event.getClass().getSimpleName();
        String type = kind.endsWith("ExecutionEvent") || kind.equals("RepositoryEvent") ? String.valueOf(get(event, "getType")) : "";
        if (type.equals("MojoStarted")) {
            goal(get(event, "getSession"), get(event, "getProject"), get(event, "getMojoExecution"));
        } else if (type.equals("ARTIFACT_RESOLVED")) {
            write("resolved", get(event, "getFile"));
        }
    }

    private static void goal(Object session, Object project, Object goal) throws ReflectiveOperationException, IOException {
        Object plugin = get(goal, "getArtifactId");
        write("goal", plugin + ":" + get(goal, "getGoal"));
        write("basedir", get(project, "getBasedir"));
        write("repository", get(get(session, "getLocalRepository"), "getBasedir"));
        boolean isSurefire = plugin.equals("maven-surefire-plugin");
        if (!isSurefire && !plugin.equals("maven-compiler-plugin")) {
            return;
        }
        Class<?> type = session.getClass().getClassLoader().loadClass("org.apache.maven.plugin.PluginParameterExpressionEvaluator");
        Object evaluator = type.getConstructor(session.getClass(), goal.getClass()).newInstance(session, goal);
        Object[] settings = (Object[]) get(get(goal, "getConfiguration"), "getChildren");
        for (Object setting : settings) {
            setting("", setting, evaluator);
        }
        if (isSurefire) {
            write("testClasspath", get(project, "getTestClasspathElements"));
            for (Map.Entry<?, ?> property : ((Map<?, ?>) get(project, "getProperties")).entrySet()) {
                write("property/" + property.getKey(), property.getValue());
            }
            for (Object dependency : (Collection<?>) get(get(goal, "getPlugin"), "getDependencies")) {
                write("pluginDependency", get(dependency, "getArtifactId"));
            }
            for (Object setting : settings) {
                if (get(setting, "getName").equals("skipTests")) {
                    call(setting, "setValue", "true");
                }
            }
        }
    }

    private static void setting(String parents, Object node, Object evaluator) throws ReflectiveOperationException, IOException {
        String key = parents + get(node, "getName");
        Object[] children = (Object[]) get(node, "getChildren");
        for (Object child : children) {
            setting(key + "/", child, evaluator);
        }
        if (children.length == 0) {
            Object value = call(evaluator, "evaluate", (String) get(node, "getValue"));
            value = value != null ? value : call(evaluator, "evaluate", (String) call(node, "getAttribute", "default-value"));
            write(key, value != null || parents.isEmpty() ? value : "");
        }
    }

    private static synchronized void write(String key, Object value) throws IOException {
        if (value instanceof Collection) {
            for (Object item : (Collection<?>) value) {
                write(key, item);
            }
        } else if (value instanceof String || value instanceof File) {
            try (OutputStream out = new FileOutputStream(System.getProperty("eapr.answer"), true)) {
                out.write((key + '\0' + value + '\0').getBytes(StandardCharsets.UTF_8));
            }
        }
    }

    private static Object get(Object owner, String name) throws ReflectiveOperationException {
        return open(owner.getClass().getMethod(name)).invoke(owner);
    }

    private static Object call(Object owner, String name, String argument) throws ReflectiveOperationException {
        return open(owner.getClass().getMethod(name, String.class)).invoke(owner, argument);
    }

    private static Method open(Method method) {
        method.setAccessible(true);
        return method;
    }
}
