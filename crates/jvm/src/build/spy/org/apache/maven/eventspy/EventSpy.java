package org.apache.maven.eventspy;

/** The shape of Maven's interface, to compile against. Maven's own takes its place at run time. */
public interface EventSpy {
    /** What Maven tells a spy of itself. */
    interface Context {}

    void init(Context context);

    void onEvent(Object event) throws Exception;

    void close();
}
