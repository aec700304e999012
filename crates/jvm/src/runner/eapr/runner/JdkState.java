package eapr.runner;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;

/** The JDK's own globals, which a fresh class loader does not reset. Tests read nothing and print to nowhere. */
final class JdkState {
    private static final OutputStream NOWHERE = new OutputStream() {
        @Override
        public void write(int one) {}

        @Override
        public void write(byte[] bytes, int start, int length) {}
    };

    @SuppressWarnings("removal")
    private final SecurityManager security = System.getSecurityManager();
    private final Locale locale = Locale.getDefault();
    private final TimeZone zone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();

    /** Returns false if a security manager will not go. */
    @SuppressWarnings("removal")
    boolean restore() {
        try {
            if (System.getSecurityManager() != security) {
                System.setSecurityManager(security);
            }
        } catch (SecurityException refused) {
            return false;
        }
        System.setProperties((Properties) properties.clone());
        Locale.setDefault(locale);
        TimeZone.setDefault(zone);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(NOWHERE));
        System.setErr(new PrintStream(NOWHERE));
        Thread.setDefaultUncaughtExceptionHandler(null);
        return true;
    }
}
