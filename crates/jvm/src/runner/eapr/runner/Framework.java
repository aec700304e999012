package eapr.runner;

/** A version of JUnit. Implementations are loaded beside the project's own JUnit jars. */
public interface Framework {
    /** Runs the wanted tests of {@code holder}. Returns false if the class is not one for this framework. */
    boolean run(Class<?> holder, Listener listener) throws ReflectiveOperationException;

    /** Tests are named {@code class#method}, with any parameters after that in square brackets. */
    interface Listener {
        boolean wants(String test);

        /** Whether a parameterised test, named without its brackets, may have a wanted invocation. */
        boolean wantsSomeOf(String test);

        void started(String test);

        /** Also called outside any test, when the set-up or tear-down of a class fails. */
        void failed(Throwable cause);

        void skipped();

        void finished();
    }
}
